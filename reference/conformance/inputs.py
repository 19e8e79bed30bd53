"""Validation of a stage's input (PROTO-3), including constraints that a schema cannot express."""

import math

from reference.conformance.messages import Json
from reference.conformance.records import decode_cycle, decode_tangent
from reference.conformance.schema import load_schema, normalize_value
from reference.errors import InputError
from reference.geometry.polygons import compute_bounding_box
from reference.grey import WHITE
from reference.nodes import get_opposite, get_tangent_index

MAX_COORDINATE = 1e5
MIN_LENGTH = 1e-3
MAX_COST = 1e30
MAX_REGION_AREA = 10**9


class InvalidInputError(InputError):
    """The member `member` of a stage's input does not meet `constraint`."""

    def __init__(self, member: str, constraint: str) -> None:
        super().__init__(f".input.{member} must {constraint}")
        self.member, self.constraint = member, constraint


def validate_input(stage: str, stage_input: Json) -> Json:
    """Return the normalized input of `stage`, or raise InputError."""
    stage_input = normalize_value(stage_input, load_schema(stage, "input"), ("input",))
    if "image" in stage_input:
        _check_image(stage_input["image"])
    if "edges" in stage_input:
        _check_edges(stage_input["edges"])
    for i, pair in enumerate(stage_input.get("pairs", ())):
        for key, tangent in pair.items():
            _check_tangent(tangent, f"pairs[{i}].{key}")
    for i, tangent in enumerate(stage_input.get("tangents", ())):
        _check_tangent(tangent, f"tangents[{i}]")
    if "graph" in stage_input:
        _check_graph(stage_input["graph"])
    if "cycles" in stage_input:
        _check_cycles(stage_input["cycles"], stage_input["tangents"])
    return stage_input


def _require(condition: bool, member: str, constraint: str) -> None:
    if not condition:
        raise InvalidInputError(member, constraint)


def _check_image(image: Json) -> None:
    rows = image["pixels"]
    is_complete = len(rows) == image["height"] and all(len(row) == image["width"] for row in rows)
    _require(is_complete, "image.pixels", "have `height` rows of `width` values")


def _check_ranges(record: Json, coordinates: tuple[str, ...], member: str) -> None:
    in_range = all(abs(record[key]) <= MAX_COORDINATE for key in coordinates)
    _require(in_range, member, f"have coordinates within ±{MAX_COORDINATE:,.0f}")
    if (levels := (record["bright"], record["dark"])) != (None, None):
        in_range = all(level is not None and 0 <= level <= WHITE for level in levels)
        _require(in_range, member, f"have `bright` and `dark` from 0 to {WHITE}, or neither")


def _check_edges(points: Json) -> None:
    for i, point in enumerate(points):
        _check_ranges(point, ("row", "column", "x", "y"), f"edges[{i}]")
        is_unit = abs(math.hypot(point["nx"], point["ny"]) - 1) < 1e-9
        _require(is_unit, f"edges[{i}]", "have a normal of length 1")
    pixels = {(point["row"], point["column"]) for point in points}
    _require(len(pixels) == len(points), "edges", "have at most one point in a pixel")


def _check_tangent(record: Json, member: str) -> None:
    _check_ranges(record, ("x0", "y0", "x1", "y1"), member)
    length = decode_tangent(record).length
    _require(length >= MIN_LENGTH, member, f"be at least {MIN_LENGTH} px long")


def _check_graph(nodes: Json) -> None:
    _require(len(nodes) % 2 == 0, "graph", "have two nodes for each tangent")
    for source, node in enumerate(nodes):
        _require(abs(node["heading"]) < 3.1416, f"graph[{source}].heading", "lie from −π to π")
    for source, node in enumerate(nodes):
        excluded = {source, get_opposite(source)}
        for i, link in enumerate(node["links"]):
            member, target = f"graph[{source}].links[{i}]", link["target"]
            is_new = target < len(nodes) and target not in excluded
            _require(is_new, member, "lead to a node of another tangent, and to each node once")
            excluded.add(target)
            _require(0 <= link["cost"] <= MAX_COST, member, f"cost from 0 to {MAX_COST:g}")
            residual = node["heading"] + link["turn"] - nodes[target]["heading"]
            is_consistent = abs(math.remainder(residual, math.tau)) < 1e-11
            constraint = "turn from one heading to the other, by at most 2π"
            _require(is_consistent and abs(link["turn"]) < 6.2832, member, constraint)


def _check_cycles(records: Json, tangents: Json) -> None:
    cycles = [decode_cycle(record) for record in records]
    for i, cycle in enumerate(cycles):
        member, used = f"cycles[{i}]", set(map(get_tangent_index, cycle.nodes))
        is_injective = len(used) == len(cycle.nodes) >= 2 and max(used) < len(tangents)
        _require(is_injective, member, "pass through two or more of the tangents, once each")
        _require(0 <= cycle.cost <= MAX_COST, member, f"cost from 0 to {MAX_COST:g}")
        _require(cycle == cycle.canonical(), member, "be in canonical form")
        ends = [(tangents[t][f"x{k}"], tangents[t][f"y{k}"]) for t in used for k in (0, 1)]
        left, top, right, bottom = compute_bounding_box(ends)
        is_bounded = (right - left) * (bottom - top) <= MAX_REGION_AREA
        _require(is_bounded, member, f"have a bounding box of at most {MAX_REGION_AREA:,} pixels")
    _require(len({cycle.nodes for cycle in cycles}) == len(cycles), "cycles", "all differ")
