"""The summary and table that the command prints."""

from collections.abc import Sequence

from reference.geometry.polygons import compute_bounding_box
from reference.grey import WHITE
from reference.image import PixelSize
from reference.output.measurements import list_physical_fields, measure_contour, measure_region
from reference.output.view import RankedContour, View
from reference.regions.region import Region
from reference.result import ResultData
from reference.support.text import escape_unprintable

MAX_REGION_ROWS = 40
NEARLY_BLACK = 32

type Row = dict[str, str]
"""The cells by heading. The last holds the notes."""


def render(result: ResultData, view: View) -> str:
    """Return the summary line, then a row for each region or contour."""
    pixel_size = view.get_pixel_size(result)
    if view.shows_contours:
        rows = [_format_contour(each, result, pixel_size) for each in view.rank_contours(result)]
        omitted, advice = len(result.contours) - len(rows), "--top, --json and -o"
    else:
        regions = view.select_regions(result)
        rows = [_format_region(region, pixel_size) for region in regions[:MAX_REGION_ROWS]]
        omitted, advice = len(regions) - len(rows), "-o FILE.csv and --json"
    if not rows:
        return format_summary(result, view)
    lines = _align_columns([list(rows[0]), *(list(row.values()) for row in rows)])
    if omitted:
        lines.append(f"and {omitted:,} more: see {advice}")
    return format_summary(result, view) + "\n" + "\n".join(lines) + "\n"


def format_summary(result: ResultData, view: View) -> str:
    """Return one line with the numbers of regions and contours, and the assumptions behind them."""
    facts = [f"{result.width}x{result.height}"]
    if result.frame is not None:
        facts.append(f"frame {result.frame}")
    if result.black:
        facts.append(f"black = {result.black:.7g}")
    if result.black or result.white != WHITE:
        facts.append(f"white = {result.white:.7g}")
    if pixel_size := view.get_pixel_size(result):
        facts.append(f"pixel size {pixel_size}")
    if result.working_size and result.working_size != (result.width, result.height):
        facts.append("working size {}x{}".format(*result.working_size))

    count = len(result.contours)
    found = _format_count(count, "closed contour")
    if not view.shows_contours:
        region_count = len(view.select_regions(result))
        found = f"{_format_count(region_count, 'region')} from {found}"
        if dropped := len(result.regions) - region_count:
            found += f"; the filters dropped {dropped:,}"
    elif copies := sum(contour.near_copy for contour in result.contours):
        found += f", {count - copies:,} without near-copies"
    if result.unproven:
        found += (
            f"; the budget ran out for {result.unproven:,} of {len(result.tangents):,} tangents"
        )
    if result.unclosed:
        found += f", leaving {result.unclosed:,} without a cycle"
    if not count and 0 < max(result.image.pixels) < NEARLY_BLACK:
        found += "; the image is nearly black, so try --white"
    return f"{escape_unprintable(view.name)} ({', '.join(facts)}): {found}\n"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _format_region(region: Region, pixel_size: PixelSize | None) -> Row:
    (x, y), (left, top, right, bottom) = region.centroid, region.bbox
    measurements = measure_region(region, pixel_size)
    physical, intensity = list_physical_fields(pixel_size, True)[:2], region.intensity_mean
    notes = [_format_count(region.hole_count, "hole")] * bool(region.hole_count)
    return {
        "label": str(region.label),
        "x": f"{x:z.1f}",
        "y": f"{y:z.1f}",
        "size": f"{right - left:.0f}x{bottom - top:.0f}",
        "area": f"{region.area:.1f}",
        "perimeter": f"{region.perimeter:.1f}",
        **{name: f"{measurements[name]:.5g}" for name in physical},
        "intensity": format(intensity, "z.1f" if abs(intensity) >= 10 else "z.4g"),
        "score": f"{region.score:.2f}",
        "": ", ".join(notes + ["touches the border"] * region.touches_border),
    }


def _format_contour(ranked: RankedContour, result: ResultData, pixel_size: PixelSize | None) -> Row:
    rank, contour = ranked
    left, top, right, bottom = compute_bounding_box(contour.points)
    measurements = measure_contour(contour, result, pixel_size)
    if contour.boundary_cost is not None:
        evidence = {"boundary cost": f"{contour.boundary_cost:.1f}"}
    else:
        evidence = {"log L": f"{contour.log_likelihood:z.3f}"}
    notes = {
        "crosses itself": contour.self_crossing,
        "not proven best": contour.proven is False,
        "near-copy": contour.near_copy,
    }
    return {
        "rank": str(rank),
        "x": f"{(left + right) / 2:.0f}",
        "y": f"{(top + bottom) / 2:.0f}",
        "size": f"{right - left:.0f}x{bottom - top:.0f}",
        "area": f"{contour.area:.0f}",
        "perimeter": f"{contour.perimeter:.1f}",
        **{name: f"{measurements[name]:.5g}" for name in list_physical_fields(pixel_size, False)},
        "seen": f"{contour.seen:.0%}",
        "tangents": str(len(contour.nodes)),
        **evidence,
        "": ", ".join(note for note, applies in notes.items() if applies),
    }


def _align_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Align the cells to the right, except for those of the last column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[-1] = 0
    return ["  ".join(map(str.rjust, row, widths, strict=True)).rstrip() for row in rows]
