"""A CSV table with a row for each region or contour. Pixel centres are at integers."""

import csv
import io
from collections.abc import Iterable, Iterator

from reference.contours import Contour
from reference.geometry.polygons import Point, compute_bounding_box, compute_signed_area
from reference.geometry.repair import repair_ring
from reference.output.measurements import (
    REGION_FIELDS,
    Measurements,
    list_contour_fields,
    list_physical_fields,
    measure_contour,
    measure_region,
    measure_source_contour,
)
from reference.output.view import View
from reference.regions.measurements import measure_polygon
from reference.result import ResultData

POSITION_COLUMNS = ("x", "y", "left", "top", "right", "bottom")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet executes a cell that starts with one of these."""


def render(result: ResultData, view: View) -> str:
    """Return the table of one image. A measurement that does not apply is an empty cell."""
    columns = dict.fromkeys(
        [
            *("rank", *POSITION_COLUMNS, "tangents", *list_contour_fields(result)),
            *(() if result.frame is None else ("frame",)),
            *(() if view.shows_contours else REGION_FIELDS),
            *list_physical_fields(view.get_pixel_size(result), not view.shows_contours),
        ]
    )
    name = "'" * view.name.startswith(FORMULA_PREFIXES) + view.name
    iterate_rows = _iterate_contour_rows if view.shows_contours else _iterate_region_rows
    lines = [["image", *columns]]
    for row in iterate_rows(result, view):
        row["frame"] = result.frame
        lines.append([name, *(_format_cell(column, row.get(column)) for column in columns)])
    return _format_lines(lines)


def gather(contents: Iterable[bytes]) -> Iterator[bytes]:
    """Yield one table with the union of the columns of several. `contents` is iterated twice."""
    headers = (content.partition(b"\r\n")[0].decode().split(",") for content in contents)
    columns = list(dict.fromkeys(column for header in headers for column in header))
    yield _format_lines([columns]).encode()
    for content in contents:
        rows = csv.DictReader(io.StringIO(content.decode(), newline=""))
        yield _format_lines([row.get(column, "") for column in columns] for row in rows).encode()


def _iterate_region_rows(result: ResultData, view: View) -> Iterator[Measurements]:
    pixel_size = view.get_pixel_size(result)
    for region in view.select_regions(result):
        row = measure_source_contour(region, result) | measure_region(region, pixel_size)
        row.update(zip(POSITION_COLUMNS, (*region.centroid, *region.bbox), strict=True))
        if region.contour_index is not None:
            row["tangents"] = len(result.contours[region.contour_index].nodes)
        yield row


def _iterate_contour_rows(result: ResultData, view: View) -> Iterator[Measurements]:
    pixel_size = view.get_pixel_size(result)
    for rank, contour in view.rank_contours(result):
        row = measure_contour(contour, result, pixel_size)
        position = *_compute_centroid(contour), *compute_bounding_box(contour.points)
        row.update(zip(POSITION_COLUMNS, position, strict=True))
        yield row | {"rank": rank, "tangents": len(contour.nodes)}


def _compute_centroid(contour: Contour) -> Point:
    """Return the centroid of the valid polygon, or the centre of its box if it has no area."""
    ring = repair_ring(contour.points) if contour.self_crossing else contour.points
    if compute_signed_area(ring) < 1e-3:
        left, top, right, bottom = compute_bounding_box(contour.points)
        return (left + right) / 2, (top + bottom) / 2
    return measure_polygon(ring, ()).centroid


def _format_cell(column: str, value: float | None) -> str:
    # An intensity may be a small variation on a large offset.
    digits = 15 if column == "intensity_mean" else 8
    return "" if value is None else f"{value:z.{digits}g}"


def _format_lines(lines: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue()
