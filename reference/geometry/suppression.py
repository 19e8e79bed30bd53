"""Greedy non-maximum suppression of masks by intersection over union (CONT-11)."""

from reference.geometry.raster import BitMask
from reference.geometry.spatial_index import StripIndex


class SuppressionIndex:
    """The masks accepted so far, indexed by size class and position."""

    def __init__(self, max_iou: float) -> None:
        self.max_iou = max_iou
        self._indices: dict[int, StripIndex[BitMask]] = {}

    def add_if_new(self, mask: BitMask) -> bool:
        """Accept `mask` unless its IoU with an accepted one exceeds `max_iou`; return whether."""
        smallest, largest = int(mask.size * self.max_iou), int(mask.size / self.max_iou) + 1
        for size_class in range(_get_size_class(smallest), _get_size_class(largest) + 1):
            others = self._get_index(size_class).query_box(mask.box)
            if any(mask.exceeds_iou(other, self.max_iou) for other in others):
                return False
        self._get_index(_get_size_class(mask.size)).insert_box(mask.box, mask)
        return True

    def _get_index(self, size_class: int) -> StripIndex[BitMask]:
        if size_class not in self._indices:
            self._indices[size_class] = StripIndex(2**size_class)
        return self._indices[size_class]


def _get_size_class(pixel_count: int) -> int:
    """Return k such that 2**k is a few times the width of a compact mask of `pixel_count`."""
    return pixel_count.bit_length() // 2 + 2
