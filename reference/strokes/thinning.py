"""Thin a mask to a skeleton one pixel wide with the same topology.

This is Rosenfeld's parallel thinning (1975). Passes from the north, south, west and east each
remove every simple pixel that is not an endpoint. Only the neighbours of removed pixels are
examined again, so the time is linear in the foreground area.
"""

import re
from itertools import product

from PIL import Image, ImageChops, ImageOps

from reference.geometry.raster import get_neighbour_offsets
from reference.strokes.morphology import dilate, erode, threshold_image

type Skeleton = dict[complex, list[complex]]
"""The 8-neighbours of each skeleton pixel, as x + yi, in raster order."""


def thin_mask(mask: Image.Image) -> Skeleton:
    """Return the skeleton of `mask`, in its coordinates even if a reduced copy was thinned."""
    scale = 1
    while _is_all_thick(mask):
        mask, scale = threshold_image(mask.reduce(2), 255), 2 * scale  # all four pixels are set
    mask = ImageOps.expand(mask, 1)
    stride, offsets = mask.width, get_neighbour_offsets(mask.width)
    pixels = bytearray(mask.point([0] + [1] * 255).tobytes())
    _remove_simple_pixels(
        pixels, stride, _find_nonzero(ImageChops.subtract(mask, erode(mask, 1)).tobytes())
    )
    corner = complex(0.5, 0.5)
    positions = {
        p: (complex(p % stride, p // stride) - corner) * scale - corner
        for p in _find_nonzero(pixels)
    }
    return {z: [positions[p + s] for s in offsets if pixels[p + s]] for p, z in positions.items()}


def _is_all_thick(mask: Image.Image) -> bool:
    """Return whether all foreground is near a solid 9×9 square, so halving loses no stroke."""
    cores = erode(mask, 4)
    if min(mask.size) < 64 or not cores.getbbox():
        return False
    return not ImageChops.subtract(mask, dilate(cores, 9)).getbbox()


def _find_nonzero(pixels: bytes | bytearray) -> list[int]:
    return [match.start() for match in re.finditer(rb"[^\x00]", pixels)]


def _remove_simple_pixels(pixels: bytearray, stride: int, boundary: list[int]) -> None:
    offsets = nw, n, ne, w, e, sw, s, se = get_neighbour_offsets(stride)
    while boundary:
        removed = []
        for side in n, s, w, e:
            layer = [
                p
                for p in boundary
                if not pixels[p + side]
                and pixels[p]
                and (pixels[p + e], pixels[p + ne], pixels[p + n], pixels[p + nw],
                     pixels[p + w], pixels[p + sw], pixels[p + s], pixels[p + se]) in _REMOVABLE
            ]  # fmt: skip
            for p in layer:
                pixels[p] = 0
            removed += layer
        boundary = list({p + step for step in offsets for p in removed if pixels[p + step]})


def _is_removable(ring: tuple[int, ...]) -> bool:
    """Return whether a pixel is simple and no endpoint. `ring` starts at a 4-neighbour."""
    component_count = sum(not ring[k] and (ring[k + 1] or ring[(k + 2) % 8]) for k in (0, 2, 4, 6))
    return component_count == 1 and sum(ring) > 1


_REMOVABLE = frozenset(filter(_is_removable, product((0, 1), repeat=8)))
