"""The result file: regions and contours in full precision, with pixel centres at integers."""

import json
from dataclasses import asdict

from reference.output.measurements import measure_contour, measure_region
from reference.output.view import View
from reference.result import ResultData
from reference.version import SPEC_VERSION


def build_document(result: ResultData, view: View) -> dict[str, object]:
    """Return the result as JSON-compatible data."""
    pixel_size = view.get_pixel_size(result)
    return {
        "spec": SPEC_VERSION,
        "width": result.width,
        "height": result.height,
        "frame": result.frame,
        "method": result.method,
        "black": result.black,
        "white": result.white,
        "pixel_size": pixel_size and pixel_size._asdict(),
        "working_size": result.working_size,
        "noise": result.noise,
        "parameters": asdict(result.parameters),
        "unproven": result.unproven,
        "unclosed": result.unclosed,
        "regions": [
            {
                **measure_region(region, pixel_size),
                "centroid": region.centroid,
                "bbox": region.bbox,
                "contour_index": region.contour_index,
                "exterior": region.exterior,
                "holes": region.holes,
            }
            for region in view.select_regions(result)
        ],
        "count": len(result.contours),
        "contours": [
            {
                "points": contour.points,
                "bridged": contour.bridged,
                "tangents": contour.tangents,
                **measure_contour(contour, result, pixel_size),
            }
            for _, contour in view.rank_contours(result)
        ],
        "tangents": [(t.x0, t.y0, t.x1, t.y1, t.bright, t.dark) for t in result.tangents],
    }


def render(result: ResultData, view: View) -> str:
    """Return the result file."""
    return to_json_line(build_document(result, view))


def to_json(data: object) -> str:
    """Serialise `data` as compact, strict, ASCII JSON."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False, check_circular=False)


def to_json_line(data: object) -> str:
    """Serialise `data` as `to_json` does, with a final line break."""
    return to_json(data) + "\n"
