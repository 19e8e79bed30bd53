"""Rings as GeoJSON geometry, in which pixel corners are at integers."""

from typing import Literal, TypedDict

from reference.geometry.polygons import Point, Ring

CORNER_OFFSET = 0.5
"""Add this to a coordinate for the formats that put pixel corners at integers."""


class GeoJsonPolygon(TypedDict):
    """A polygon of RFC 7946: the exterior ring and then the holes, each closed."""

    type: Literal["Polygon"]
    coordinates: list[list[Point]]


def to_geojson_polygon(*rings: Ring) -> GeoJsonPolygon:
    """Return the polygon of simple `rings`, exterior first. Empty rings are omitted."""
    return {"type": "Polygon", "coordinates": [[*ring, ring[0]] for ring in rings if ring]}
