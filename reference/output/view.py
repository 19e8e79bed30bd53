"""The options that choose what an output shows: the regions, or contours instead."""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import NamedTuple

from reference.contours import Contour
from reference.errors import InputError
from reference.image.calibration import PixelSize, parse_pixel_size
from reference.regions.region import Region
from reference.result import ResultData

FILTERS = ("min_area", "max_area", "min_score", "exclude_border")


class RankedContour(NamedTuple):
    """A contour with its position in the result, which starts at 1 and is the same everywhere."""

    rank: int
    contour: Contour


class View(NamedTuple):
    """The options of an output. Each format uses those that apply to it."""

    top: int | None = None
    """Show exactly the first `top` contours, near-copies included, instead of the regions."""
    panels: bool = False
    """Draw .png and .svg as the paper's Figs. 6 and 8, instead of as one overlay."""
    name: str = "image"
    """The image's file name, for the formats that record it."""
    searches: tuple[int, ...] = ()
    """Further tangents whose searches a walkthrough replays."""
    all_contours: bool = False
    """Show all contours instead of the regions."""
    min_area: float | None = None
    """Drop regions of a smaller area, in square pixels."""
    max_area: float | None = None
    """Drop regions of a greater area, in square pixels."""
    min_score: float | None = None
    """Drop regions of a lower score."""
    exclude_border: bool = False
    """Drop regions that touch the border of the image."""
    pixel_size: str | None = None
    """A length such as "0.325um", which overrides the calibration of the file."""

    @property
    def shows_contours(self) -> bool:
        """Whether contours replace the regions."""
        return self.all_contours or self.top is not None

    def validate(self, format_name: Callable[[str], str] = str) -> None:
        """Raise InputError for an invalid value or combination, naming fields by `format_name`."""
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 1):
            raise InputError(
                f"{format_name('top')} must be an integer of at least 1, not {self.top!r}"
            )
        for name, maximum in ("min_area", math.inf), ("max_area", math.inf), ("min_score", 1):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= maximum):
                bounds = "of at least 0" if maximum > 1 else "from 0 to 1"
                raise InputError(f"{format_name(name)} must be a number {bounds}, not {value!r}")
        if self.max_area is not None and self.max_area < (self.min_area or 0):
            raise InputError(
                f"{format_name('max_area')} must not be less than {format_name('min_area')}"
            )
        if self.all_contours and self.top is not None:
            raise InputError(
                f"give {format_name('top')} or {format_name('all_contours')}, not both"
            )
        for name in FILTERS:
            if self.shows_contours and getattr(self, name) is not self._field_defaults[name]:
                other = format_name("all_contours" if self.all_contours else "top")
                raise InputError(f"{format_name(name)} filters regions, but {other} shows contours")
        if self.pixel_size is not None:
            try:
                parse_pixel_size(self.pixel_size)
            except InputError as error:
                raise InputError(f"{format_name('pixel_size')}: {error}") from None

    def get_pixel_size(self, result: ResultData) -> PixelSize | None:
        """Return the pixel size of this view, or else that of the file."""
        return result.pixel_size if self.pixel_size is None else parse_pixel_size(self.pixel_size)

    def select_regions(self, result: ResultData) -> list[Region]:
        """Return the regions that pass the filters, relabelled consecutively from 1."""
        max_area = math.inf if self.max_area is None else self.max_area
        kept = (
            region
            for region in result.regions
            if (self.min_area or 0) <= region.area <= max_area
            and region.score >= (self.min_score or 0)
            and not (self.exclude_border and region.touches_border)
        )
        return [
            region if region.label == label else replace(region, label=label)
            for label, region in enumerate(kept, 1)
        ]

    def rank_contours(self, result: ResultData) -> list[RankedContour]:
        """Return the contours, or the first `top` of them."""
        return [RankedContour(*pair) for pair in enumerate(result.contours[: self.top], 1)]

    def select_distinct(self, result: ResultData) -> list[RankedContour]:
        """Return the ranked contours, without near-copies unless `top` is set."""
        return [
            each for each in self.rank_contours(result) if self.top or not each.contour.near_copy
        ]
