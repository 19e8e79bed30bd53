"""Rings as Pillow masks."""

from PIL import Image

from reference.geometry.polygons import Ring
from reference.geometry.raster import iterate_index_ranges


def draw_mask(ring: Ring, width: int, height: int) -> Image.Image:
    """Return a bilevel image of the given size, set at the pixel centres inside `ring`."""
    pixels = bytearray(width * height)
    for start, stop in iterate_index_ranges(ring, width, height):
        pixels[start:stop] = b"\1" * (stop - start)
    return Image.frombytes("1", (width, height), bytes(pixels), "raw", "1;8")
