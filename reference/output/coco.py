"""A COCO data set, with pixel corners at integers."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

from PIL import Image

from reference.geometry.polygons import compute_bounding_box
from reference.output.annotations import Annotation, iterate_annotations
from reference.output.document import to_json, to_json_line
from reference.output.view import View
from reference.regions.region import Region
from reference.result import ResultData
from reference.version import SPEC_VERSION

HEADER = {
    "info": {"description": "Outlines from contour-closure", "spec": SPEC_VERSION},
    "licenses": [],
    "categories": [{"id": 1, "name": "contour", "supercategory": "contour"}],
}


def render(result: ResultData, view: View) -> str:
    """Return a data set of one image."""
    image = {"id": 1, "file_name": view.name, "width": result.width, "height": result.height}
    if result.frame is not None:
        image["frame"] = result.frame
    annotations = [_format_annotation(each, result) for each in iterate_annotations(result, view)]
    return to_json_line(HEADER | {"images": [image], "annotations": annotations})


def gather(contents: Iterable[bytes]) -> Iterator[bytes]:
    """Yield one data set from several of one image each, with new identifiers."""
    yield to_json(HEADER).removesuffix("}").encode() + b',"annotations":['
    images, annotation_ids = [], count(1)
    for image_id, part in enumerate(map(json.loads, contents), 1):
        images.append(part["images"][0] | {"id": image_id})
        for annotation, annotation_id in zip(part["annotations"], annotation_ids, strict=False):
            renumbered = annotation | {"id": annotation_id, "image_id": image_id}
            yield b"," * (annotation_id > 1) + to_json(renumbered).encode()
    yield b'],"images":' + to_json(images).encode() + b"}\n"


def _format_annotation(annotation: Annotation, result: ResultData) -> dict[str, object]:
    region, exterior = annotation.region, annotation.rings[0]
    left, top, right, bottom = compute_bounding_box(exterior)
    segmentation: object = [[round(value, 2) for point in exterior for value in point]]
    if region and region.holes:  # COCO's polygons cannot have holes
        segmentation = _encode_run_lengths(region, result.width, result.height)
    return {
        "id": annotation.number,
        "image_id": 1,
        "category_id": 1,
        "segmentation": segmentation,
        "area": annotation.measurements["area"],
        "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
        "iscrowd": 0,
        # A contour has no probability, but COCOeval needs only the order.
        "score": region.score if region else 1 / annotation.number,
        "rank": annotation.measurements.get("rank"),
        **({"label": region.label} if region else {}),
    }


def _encode_run_lengths(region: Region, width: int, height: int) -> dict[str, list[int]]:
    """Return COCO's uncompressed RLE: alternating runs of 0 and 1, in column-major order."""
    rows, starts, stops = zip(*region.spans, strict=True) if region.spans else ((0,), (0,), (1,))
    left, top = min(starts), min(rows)
    crop = Image.new("L", (max(stops) - left, max(rows) + 1 - top))
    for y, start, stop in region.spans:
        crop.paste(1, (start - left, y - top, stop - left, y - top + 1))
    columns = crop.transpose(Image.Transpose.TRANSPOSE).tobytes()
    boundaries: list[int] = []
    for x in range(crop.width):
        for run in re.finditer(b"\1+", columns[x * crop.height : (x + 1) * crop.height]):
            start, stop = ((left + x) * height + top + index for index in run.span())
            if boundaries and boundaries[-1] == start:  # it continues the previous column's run
                boundaries[-1] = stop
            else:
                boundaries += start, stop
    counts = [stop - start for start, stop in pairwise([0, *boundaries, width * height])]
    return {"size": [height, width], "counts": counts}
