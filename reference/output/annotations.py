"""Regions or contours as valid polygons for export, with pixel corners at integers."""

from collections.abc import Iterator
from typing import NamedTuple

from reference.geometry.geojson import CORNER_OFFSET
from reference.geometry.polygons import Ring
from reference.geometry.repair import repair_ring
from reference.output.measurements import (
    Measurements,
    measure_contour,
    measure_region,
    measure_source_contour,
)
from reference.output.view import View
from reference.regions.region import Region
from reference.result import ResultData


class Annotation(NamedTuple):
    """A region or contour as GeoJSON and COCO export it."""

    number: int
    """The label of a region, or the rank of a contour."""
    rings: list[Ring]
    """The exterior, then the holes. No ring repeats its first point."""
    measurements: Measurements
    region: Region | None = None


def iterate_annotations(result: ResultData, view: View) -> Iterator[Annotation]:
    """Yield the regions, or the distinct contours that enclose any area."""
    pixel_size = view.get_pixel_size(result)
    if view.shows_contours:
        for rank, contour in view.select_distinct(result):
            if ring := repair_ring(contour.points, CORNER_OFFSET):
                measurements = {"rank": rank} | measure_contour(contour, result, pixel_size)
                yield Annotation(rank, [ring], measurements)
        return
    for region in view.select_regions(result):
        rings: list[Ring] = [ring[:-1] for ring in region.__geo_interface__["coordinates"]]
        measurements = measure_source_contour(region, result) | measure_region(region, pixel_size)
        yield Annotation(region.label, rings, measurements, region)
