"""Images of shapely geometries, with exact anti-aliasing, for the tests of regions."""

import numpy as np
import shapely
from scipy import ndimage

SUPERSAMPLING = 6


def make_circle(x, y, radius):
    return shapely.Point(x, y).buffer(radius, quad_segs=64)


def render_shapes(size, layers, background=40, blur=0.7, noise=2, seed=0):
    """Return a uint8 array of `size` (width, height) with each (geometry, level or RGB) painted."""
    width, height = size
    pixels = np.full((height, width, np.size(background)), background, float)
    for geometry, color in layers:
        left, top, right, bottom = np.clip(
            np.add(geometry.bounds, [-1, -1, 2, 2]), 0, size * 2
        ).astype(int)
        xs, ys = (
            (np.arange(a * SUPERSAMPLING, b * SUPERSAMPLING) + 0.5) / SUPERSAMPLING - 0.5
            for a, b in [(left, right), (top, bottom)]
        )
        inside = shapely.contains_xy(geometry, xs[None], ys[:, None])
        coverage = inside.reshape(bottom - top, SUPERSAMPLING, -1, SUPERSAMPLING).mean((1, 3))
        window = pixels[top:bottom, left:right]
        window += coverage[..., None] * (color - window)
    pixels = ndimage.gaussian_filter(pixels, (blur, blur, 0))
    pixels += np.random.default_rng(seed).normal(0, noise, pixels.shape)
    return pixels.round().clip(0, 255).astype(np.uint8).squeeze()


def to_polygon(region):
    return shapely.Polygon(region.exterior, region.holes)


def compute_iou(a, b):
    return a.intersection(b).area / a.union(b).area


def to_ring(polygon):
    """Return the exterior of `polygon`, clockwise on screen and without the repeated point."""
    return list(shapely.orient_polygons(polygon).exterior.coords)[:-1]
