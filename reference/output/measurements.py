"""The numbers that the formats report for a contour or a region, under the same names in all."""

from reference.contours import Contour
from reference.geometry.polygons import Point, Ring, compute_perimeter
from reference.image import PixelSize
from reference.regions.measurements import measure_polygon
from reference.regions.region import Region
from reference.result import ResultData

type Measurements = dict[str, float | None]
"""Flags count as numbers. None means that the measurement does not apply."""

CONTOUR_FIELDS = (
    *("area", "perimeter", "seen", "log_likelihood", "salience"),
    *("self_crossing", "proven", "near_copy"),
)
REGION_FIELDS = (
    *("label", "score", "area", "perimeter", "equivalent_diameter_area"),
    *("axis_major_length", "axis_minor_length", "orientation", "eccentricity", "solidity"),
    *("feret_diameter_max", "intensity_mean", "hole_count", "touches_border"),
)
REGION_LENGTHS = (
    *("perimeter", "equivalent_diameter_area"),
    *("axis_major_length", "axis_minor_length", "feret_diameter_max"),
)


def list_contour_fields(result: ResultData) -> tuple[str, ...]:
    """List the names of the measurements that a contour of `result` has."""
    return (*CONTOUR_FIELDS, "boundary_cost") if result.method == "objects" else CONTOUR_FIELDS


def list_physical_fields(pixel_size: PixelSize | None, of_regions: bool) -> list[str]:
    """List the names of the measurements in physical units, such as area_um2."""
    if pixel_size is None:
        return []
    lengths = (*REGION_LENGTHS, "x", "y") if of_regions else ("perimeter",)
    return [f"area_{pixel_size.unit}2", *(f"{name}_{pixel_size.unit}" for name in lengths)]


def measure_contour(
    contour: Contour, result: ResultData, pixel_size: PixelSize | None = None
) -> Measurements:
    """Return the measurements of `contour`, in physical units too if `pixel_size` is given."""
    measurements = {name: getattr(contour, name) for name in list_contour_fields(result)}
    if pixel_size:
        perimeter = compute_perimeter(_correct_aspect(contour.points, pixel_size)) * pixel_size.x
        values = contour.area * pixel_size.x * pixel_size.y, perimeter
        measurements.update(zip(list_physical_fields(pixel_size, False), values, strict=True))
    return measurements


def measure_region(region: Region, pixel_size: PixelSize | None) -> Measurements:
    """Return the measurements of `region`, in physical units too if `pixel_size` is given."""
    measurements = {name: getattr(region, name) for name in REGION_FIELDS}
    if pixel_size:
        shape: object = region
        if pixel_size.x != pixel_size.y:
            holes = [_correct_aspect(hole, pixel_size) for hole in region.holes]
            shape = measure_polygon(_correct_aspect(region.exterior, pixel_size), holes)
        x, y = region.centroid
        values = [
            region.area * pixel_size.x * pixel_size.y,
            *(getattr(shape, name) * pixel_size.x for name in REGION_LENGTHS),
            x * pixel_size.x,
            y * pixel_size.y,
        ]
        measurements.update(zip(list_physical_fields(pixel_size, True), values, strict=True))
    return measurements


def measure_source_contour(region: Region, result: ResultData) -> Measurements:
    """Return the rank and measurements of the contour that `region` came from, if there is one."""
    if region.contour_index is None:
        return {}
    contour = result.contours[region.contour_index]
    return {"rank": region.contour_index + 1} | measure_contour(contour, result)


def _correct_aspect(ring: Ring, pixel_size: PixelSize) -> list[Point]:
    """Return `ring` in units of a pixel's width along both axes."""
    return [(x, y * pixel_size.y / pixel_size.x) for x, y in ring]
