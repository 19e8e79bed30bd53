"""GeoJSON as QuPath imports it: in pixels, from the top left corner of the image."""

from reference.geometry.geojson import to_geojson_polygon
from reference.output.annotations import iterate_annotations
from reference.output.document import to_json_line
from reference.output.style import get_colour
from reference.output.view import View
from reference.result import ResultData


def render(result: ResultData, view: View) -> str:
    """Return a feature collection with one annotation for each region or contour."""
    features = [
        {
            "type": "Feature",
            "geometry": to_geojson_polygon(*annotation.rings),
            "properties": {
                "objectType": "annotation",
                "name": str(annotation.number),
                "color": get_colour(annotation.number),
                # QuPath accepts only numbers here, so flags become 0 or 1.
                "measurements": {
                    name: +value
                    for name, value in annotation.measurements.items()
                    if value is not None
                },
            },
        }
        for annotation in iterate_annotations(result, view)
    ]
    return to_json_line({"type": "FeatureCollection", "features": features})
