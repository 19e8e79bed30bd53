"""Scanline rasterization of rings (CONT-10)."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil

from reference.geometry.polygons import Box, Ring, compute_bounding_box, iterate_sides


def get_neighbour_offsets(row_stride: int) -> tuple[int, ...]:
    """Return the offsets of the 8-neighbours of a pixel whose index is y·row_stride + x."""
    above, below = -row_stride, row_stride
    return above - 1, above, above + 1, -1, 1, below - 1, below, below + 1


def rasterize_polygon(ring: Ring) -> Iterator[tuple[int, int, int]]:
    """Yield (y, start, stop) for each run of pixels whose centres have a non-zero winding number.

    A centre on a left or top side is inside; one on a right or bottom side is outside. The runs are
    unordered, and not clipped to any image.
    """
    crossings = defaultdict(list)
    for (x0, y0), (x1, y1) in iterate_sides(ring):
        direction = 1
        if y0 > y1:
            x0, y0, x1, y1, direction = x1, y1, x0, y0, -1
        dx, dy = x1 - x0, y1 - y0
        for y in range(ceil(y0), ceil(y1)):
            crossings[y].append((ceil(x0 + (y - y0) * dx / dy), direction))
    for y, row in crossings.items():
        row.sort()
        winding = start = 0
        for x, direction in row:
            if not winding:
                start = x
            winding += direction
            if not winding and x > start:
                yield y, start, x


def iterate_index_ranges(ring: Ring, width: int, height: int) -> Iterator[tuple[int, int]]:
    """Yield the runs of `ring`, clipped to an image, as (start, stop) of the index y·width + x."""
    for y, start, stop in rasterize_polygon(ring):
        start, stop = max(start, 0), min(stop, width)
        if 0 <= y < height and start < stop:
            yield y * width + start, y * width + stop


class BitMask:
    """The pixels inside a ring, as one integer for each row; bit 0 is the column `left`."""

    def __init__(self, ring: Ring) -> None:
        self.left, self.top, self.right, self.bottom = map(ceil, compute_bounding_box(ring))
        self.rows = [0] * (self.bottom - self.top)
        rows, left, top = self.rows, self.left, self.top
        for y, start, stop in rasterize_polygon(ring):
            rows[y - top] |= (1 << stop - start) - 1 << (start - left if start > left else 0)
        self.size = sum(map(int.bit_count, self.rows))
        """The number of pixels."""

    @property
    def box(self) -> Box:
        """The bounding box, whose right column and bottom row are outside the mask."""
        return Box(self.left, self.top, self.right, self.bottom)

    def count_overlap(self, other: BitMask) -> int:
        """Return the number of pixels in both masks."""
        a, b = (self, other) if self.left <= other.left else (other, self)
        top, shift = max(a.top, b.top), b.left - a.left
        pairs = zip(a.rows[top - a.top :], b.rows[top - b.top :], strict=False)
        return sum([(row >> shift & other_row).bit_count() for row, other_row in pairs])

    def contains_with_margin(self, other: BitMask) -> bool:
        """Return whether this mask contains every pixel of `other` and its 8-neighbours."""
        shift, first = other.left - self.left, other.top - self.top
        if min(shift, first, self.right - other.right, self.bottom - other.bottom) < 1:
            return False
        rows = self.rows
        return not any(
            (row | row << 1 | row << 2) << shift - 1 & ~(rows[y - 1] & rows[y] & rows[y + 1])
            for y, row in enumerate(other.rows, first)
        )

    def exceeds_iou(self, other: BitMask, threshold: float) -> bool:
        """Return whether the intersection over union of the two masks exceeds `threshold`."""

        def is_enough(overlap: int) -> bool:
            return overlap > threshold * (self.size + other.size - overlap)

        if not is_enough(min(self.size, other.size)):
            return False
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width > 0 and is_enough(width * height) and is_enough(self.count_overlap(other))
