"""An SVG drawing of a wrong output beside the expected one."""

import math
from collections.abc import Iterator
from contextlib import suppress

from reference.conformance.cases import Case
from reference.conformance.inputs import validate_input
from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchError
from reference.conformance.records import decode_tangents
from reference.conformance.reports.panels import Label, Panel, Polyline, render_panels
from reference.conformance.schema import load_schema, normalize_value, select_members
from reference.conformance.stages import CHAIN, add_domain, solve_stage
from reference.errors import InputError
from reference.geometry.polygons import iterate_sides
from reference.graph import directed
from reference.nodes import get_tangent_index

_MAX_COORDINATE = 1e6


def draw_difference(case: Case, output: Json, mismatch: MismatchError) -> str | None:
    """Return the drawing, or None if the output is malformed or has no geometry."""
    stage, stage_input, expected = case.stage, case.input, case.expected
    try:
        if stage == "pipeline":
            stage = find_stage_of(mismatch) or "edges"
            document = add_domain(stage_input, case.parameters) | output
            stage_input, expected = document | validate_input(stage, document), None
        member = "closures" if stage == "cycles" and mismatch.path[:1] != ("cycles",) else stage
        items = normalize_value(output, select_members(load_schema(stage, "output"), member))[
            member
        ]
    except InputError:
        return None
    expected_items = (expected or solve_stage(stage, stage_input, case.parameters))[member]
    title = f"{case.name}: {mismatch.count or mismatch.reason}"
    index = next((key for key in mismatch.path[1:2] if isinstance(key, int)), None)
    if stage == "cycles" and "tangents" not in stage_input:
        return _draw_cycle_diagram(title, stage_input["graph"], expected_items, items, index)

    def collect_lines(records: Json, only_index: int | None = None) -> set[Polyline]:
        return set(map(_round_line, _iterate_lines(stage, stage_input, records, only_index)))

    left, right = collect_lines(expected_items), collect_lines(items)
    highlights = left - right, right - left
    if left == right and index is not None:  # only the order or a number differs
        highlights = collect_lines(expected_items, index), collect_lines(items, index)
    if not left | right:
        return None
    panels = Panel(left, highlights[0]), Panel(right, highlights[1])
    background = list(_iterate_input_lines(stage, stage_input))
    return render_panels(title, panels, background, stage_input.get("image"))


def find_stage_of(mismatch: MismatchError) -> str | None:
    """Return the stage of CHAIN that writes the member at which a pipeline's output is wrong."""
    members = set(mismatch.path[:1])
    return next((s for s in CHAIN if members & load_schema(s, "output")["properties"].keys()), None)


def _round_line(line: Polyline) -> Polyline:
    def round_coordinate(value: float) -> float:
        return round(max(-_MAX_COORDINATE, min(value, _MAX_COORDINATE)), 4)

    return tuple((round_coordinate(x), round_coordinate(y)) for x, y in line)


def _iterate_input_lines(stage: str, stage_input: Json) -> Iterator[Polyline]:
    if stage == "edges":
        right, bottom = stage_input["image"]["width"] - 0.5, stage_input["image"]["height"] - 0.5
        yield (-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom), (-0.5, -0.5)
    elif stage == "tangents":
        yield from map(_get_normal_line, stage_input["edges"])
    elif stage != "links":
        yield from map(_get_segment, stage_input["tangents"])


def _iterate_lines(
    stage: str, stage_input: Json, items: Json, only_index: int | None
) -> Iterator[Polyline]:
    """Yield the lines of all `items`, or of one. Items that name a missing node are omitted."""
    has_nodes = stage in ("graph", "cycles")
    tangents = decode_tangents(stage_input["tangents"]) if has_nodes else []
    for i, item in enumerate(items):
        if not item or only_index not in (None, i):
            continue
        with suppress(IndexError):
            if stage == "edges":
                yield _get_normal_line(item)
            elif stage == "tangents":
                yield _get_segment(item)
            elif stage == "links":
                t1, t2 = (_get_segment(stage_input["pairs"][i][key]) for key in ("t1", "t2"))
                yield from (t1, t2) if only_index is None else (t1, t2, (t1[1], t2[0]))
            elif stage == "graph":
                for link in item["links"]:
                    yield directed(tangents, i)[2:4], directed(tangents, link["target"])[:2]
            elif stage == "cycles":
                segments = [directed(tangents, node) for node in item["nodes"]]
                yield *(end for t in segments for end in (t[:2], t[2:4])), segments[0][:2]
            else:
                yield *map(tuple, item["points"]), tuple(item["points"][0])


def _get_normal_line(point: Json) -> Polyline:
    """Return a short line from an edge point towards its bright side."""
    x, y = point["x"], point["y"]
    return (x, y), (x + 0.6 * point["nx"], y + 0.6 * point["ny"])


def _get_segment(tangent: Json) -> Polyline:
    return (tangent["x0"], tangent["y0"]), (tangent["x1"], tangent["y1"])


def _draw_cycle_diagram(
    title: str, graph: Json, expected: Json, actual: Json, index: int | None
) -> str | None:
    """Draw the two cycles at `index` with their tangents on a circle: a graph has no geometry."""
    if index is None:
        pairs = enumerate(zip([*expected, None], [*actual, None], strict=False))
        index = next((i for i, (a, b) in pairs if (a and a["nodes"]) != (b and b["nodes"])), 0)
    cycles = [items[index] if index < len(items) else None for items in (expected, actual)]
    node_lists: list[list[int]] = [cycle["nodes"] if cycle else [] for cycle in cycles]
    tangents = list(dict.fromkeys(get_tangent_index(n) for nodes in node_lists for n in nodes))
    angles = {tangent: math.tau * i / len(tangents) for i, tangent in enumerate(tangents)}

    def get_position(node: int, radius: float = 100.0) -> tuple[float, float]:
        angle = angles[get_tangent_index(node)]
        return radius * math.sin(angle), -radius * math.cos(angle)

    links = [set(iterate_sides(nodes)) for nodes in node_lists]
    panels = []
    for cycle, own, other in zip(cycles, links, links[::-1], strict=True):
        lines, highlighted, labels = set(), set(), []
        for source, target in sorted(own):
            (x0, y0), (x1, y1) = get_position(source), get_position(target)
            line = (x0, y0), (x0 + 0.93 * (x1 - x0), y0 + 0.93 * (y1 - y0))
            lines.add(line)
            labels.append(Label(get_position(source, 111), str(source)))
            if (source, target) not in other:
                highlighted.add(line)
                outgoing = graph[source]["links"] if source < len(graph) else ()
                cost = next(
                    (f"{k['cost']:.4g}" for k in outgoing if k["target"] == target), "no link"
                )
                labels.append(Label((0.54 * x0 + 0.36 * x1, 0.54 * y0 + 0.36 * y1), cost, True))
        caption = (
            f"cost {cycle['cost']:.12g}, index {cycle['rotation_index']}" if cycle else "no cycle"
        )
        panels.append(Panel(lines, highlighted, caption, labels))
    note = "Grey numbers are nodes, and coloured ones are link costs."
    extent = [((-110.0, -110.0),), ((110.0, 110.0),)]
    return (
        render_panels(title, (panels[0], panels[1]), [], None, extent, note) if tangents else None
    )
