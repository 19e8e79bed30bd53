"""Ports that each have one bug, as a patch on the model, with the rule that it violates."""

import math
from typing import NamedTuple

import numpy as np

from reference.conformance.records import decode_graph, encode_cycle
from reference.cycles import pop_paths, to_cycle
from reference.rotation import StateGraph
from tests.conformance.correct_ports import LabelSetting
from tests.conformance.model import Model
from tests.conformance.model.links import compute_cross, compute_dot, get_gap, get_vector


class BuggyPort(NamedTuple):
    port: Model
    stage: str
    """The first stage that must fail."""
    rule: str
    """The requirement that the bug violates."""


BUGGY_PORTS = {}


def register_bug(name, rule, base=Model, stage=None, **methods):
    stages = {"EDGE": "edges", "TAN": "tangents", "LINK": "links", "GRAPH": "graph"}
    stages |= {"CYCLE": "cycles", "CONT": "contours"}
    stage = stage or stages[rule.partition("-")[0]]
    BUGGY_PORTS[name] = BuggyPort(type(name, (base,), methods)(), stage, rule)


def patch_items(stage, change):
    """Return a method that passes every item of a stage's output through `change`."""

    def solve_stage(self, stage_input):
        output = getattr(Model, f"solve_{stage}")(self, stage_input)
        return output | {stage: [item | change(item) for item in output[stage]]}

    return {f"solve_{stage}": solve_stage}


def to_float32(value):
    if isinstance(value, dict):
        return {key: to_float32(member) for key, member in value.items()}
    if isinstance(value, list):
        return [to_float32(item) for item in value]
    return float(np.float32(value)) if isinstance(value, float) else value


def patch_output_to_float32(stage):
    return {
        f"solve_{stage}": lambda self, stage_input: to_float32(
            getattr(Model, f"solve_{stage}")(self, stage_input)
        )
    }


def list_four_neighbours(self, row, column):
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


# Edges

register_bug(
    "swapped-axes", "EDGE-12", **patch_items("edges", lambda p: {"x": p["y"], "y": p["x"]})
)
register_bug(
    "half-pixel-shift", "EDGE-12", **patch_items("edges", lambda p: {k: p[k] + 0.5 for k in "xy"})
)
register_bug("y-up", "EDGE-5", **patch_items("edges", lambda p: {"ny": -p["ny"]}))
register_bug("float32-edges", "GEN-3", stage="edges", **patch_output_to_float32("edges"))
register_bug("no-sub-pixel-step", "EDGE-12", compute_shift=lambda self, *sizes: 0)
register_bug("plain-parabola", "EDGE-12", compute_bend=lambda self, *rest: 0)
register_bug("unlimited-shift", "EDGE-12", clamp_shift=lambda self, shift: shift)
register_bug("high-median", "EDGE-1", get_median_index=lambda self, count: count // 2)
register_bug("no-texture", "EDGE-2", compute_texture=lambda self, fine, coarse: 0)
register_bug(
    "unbounded-excess",
    "EDGE-2",
    compute_texture=lambda self, a, b: 0 if b - a < 2 else max(1, 4 * (b - a - 2)),
)
register_bug("window-of-64", "EDGE-14", window=64)
register_bug("least-window", "EDGE-14", combine_windows=lambda self, noises: min(noises))
register_bug("two-windows", "EDGE-14", combine_windows=lambda self, noises: max(noises[::3]))
register_bug(
    "centred-window",
    "EDGE-14",
    list_window_starts=lambda self, i, size: [max(0, min(i - 32, size - 65))],
)
register_bug(
    "low-threshold-of-the-seed",
    "EDGE-6",
    get_low_threshold=lambda self, highs, pixel, seed: highs[seed] * self.p.hysteresis,
)
register_bug(
    "ceiling-of-white", "EDGE-2", compute_ceiling=lambda self, image: self.p.texture_ceiling * 255
)
register_bug("wrapped-border", "EDGE-3", pad_image=lambda self, image: image)
register_bug(
    "mirror-without-repeat",
    "EDGE-3",
    pad_image=lambda self, image: np.pad(
        image, [(0, max(n - 2, 0)) for n in image.shape], "reflect"
    ),
)
register_bug("halves-round-up", "EDGE-4", round_sums=lambda self, sums: (sums + 128) // 256)
register_bug(
    "continuous-gain",
    "EDGE-6",
    compute_gain=lambda self, k: 2 * 4096 / math.sqrt(8 * math.pi) / ((4 ** (k + 1) - 1) / 3),
)
register_bug(
    "column-at-a-tie", "EDGE-7", get_axis=lambda self, x, y: (0, 1) if abs(x) > abs(y) else (1, 0)
)
register_bug(
    "last-of-equal-peaks",
    "EDGE-7",
    is_peak=lambda self, *at: (p := self.get_profile(*at))[2] <= p[3] > p[4],
)
register_bug("gradient-for-rise", "EDGE-9", compute_rise=lambda self, gradient, beside: gradient)
register_bug(
    "weak-peaks-must-rise", "EDGE-10", is_eligible=lambda self, peak, low: peak.rise >= low
)
register_bug("no-hysteresis", "EDGE-10", list_adjacent_pixels=lambda self, row, column: [])
register_bug("four-connected-hysteresis", "EDGE-10", list_adjacent_pixels=list_four_neighbours)
register_bug(
    "coarse-points-everywhere", "EDGE-11", is_claimed=lambda self, r, c, finer, k: (r, c) in finer
)
register_bug("claim-of-one-step", "EDGE-11", get_claim_radius=lambda self, k: 2**k)
register_bug("peaks-across-the-frame", "EDGE-13", has_axis_inside=lambda self, *rest: True)
register_bug(
    "nothing-in-the-frame",
    "EDGE-13",
    has_axis_inside=lambda self, level, r, c, height, width: (
        0 < r < height - 1 and 0 < c < width - 1
    ),
)
register_bug(
    "column-major-order", "EDGE-13", sort_pixels=lambda self, ps: sorted(ps, key=lambda p: p[::-1])
)

# Tangents

register_bug("four-connected-candidates", "TAN-2", list_neighbours=list_four_neighbours)
register_bug("strictly-within-epsilon", "TAN-2", is_near=lambda self, v: abs(v) < self.p.epsilon)
register_bug(
    "no-polarity", "TAN-3", is_aligned=lambda self, cosine: Model.is_aligned(self, abs(cosine))
)
register_bug(
    "most-points-first",
    "TAN-5",
    get_candidate_key=lambda self, e, seed, points: (-len(points), seed),
)
register_bug("seeds-in-order", "TAN-5", get_candidate_key=lambda self, extent, seed, points: seed)
register_bug(
    "tie-to-the-last-seed",
    "TAN-6",
    get_candidate_key=lambda self, extent, seed, points: (-min(extent, self.p.long_enough), -seed),
)
register_bug(
    "no-long-enough", "TAN-6", get_candidate_key=lambda self, extent, seed, points: (-extent, seed)
)
register_bug("strictly-longer", "TAN-7", is_long_enough=lambda self, e: e > self.p.min_length)
register_bug("least-squares", "TAN-8", compute_weight=lambda self, u, first, last: 1)
register_bug(
    "direction-from-positions", "TAN-8", compute_direction=lambda self, spread, normal: spread
)
register_bug("bright-on-the-left", "TAN-9", get_end_coordinates=lambda self, us: (max(us), min(us)))
register_bug("grey-of-the-seed", "TAN-10", compute_grey_level=lambda self, s, points, side: s[side])
register_bug("float32-tangents", "GEN-3", stage="tangents", **patch_output_to_float32("tangents"))

# Links

register_bug(
    "degrees-for-radians",
    "LINK-9",
    list_factors=lambda self, *rest: [
        (o, math.degrees(sigma) if i in (1, 2) else sigma)
        for i, (o, sigma) in enumerate(Model.list_factors(self, *rest))
    ],
)
register_bug(
    "full-gaussians",
    "LINK-8",
    compute_log_density=lambda self, o, s: Model.compute_log_density(self, o, s) - math.log(2),
)
register_bug(
    "p-inverted", "LINK-11", compute_log_prior_ratio=lambda self: -math.log(self.p.prior_ratio)
)
register_bug(
    "unsigned-angles",
    "LINK-2",
    compute_turn=lambda self, *rest: abs(Model.compute_turn(self, *rest)),
)
register_bug("no-short-gaps", "LINK-3", is_short=lambda self, r: r == 0)
register_bug("short-gap-inclusive", "LINK-3", is_short=lambda self, r: r <= self.p.short_gap)
register_bug(
    "pi-from-atan2",
    "LINK-4",
    compute_turn=lambda self, u, v, _: math.atan2(compute_cross(u, v), compute_dot(u, v)),
)
register_bug("no-gap-floor", "LINK-7", clamp_gap=lambda self, r: max(r, 1e-9))
register_bug(
    "missing-greys-as-equal",
    "LINK-6",
    compute_differences=lambda self, *pair: [
        d or 0 for d in Model.compute_differences(self, *pair)
    ],
)
register_bug(
    "longer-tangent-sets-the-scale",
    "LINK-9",
    get_sigma_r=lambda self, h, o: Model.get_sigma_r(
        self, h, dict.fromkeys(o, max(o["l1"], o["l2"]))
    ),
)
register_bug("greatest-hypothesis", "LINK-9", compute_log_sum=lambda self, logs: max(logs))
register_bug(
    "square-image",
    "LINK-10",
    compute_no_link_gap=lambda self, r, size: 2 * math.pi * r / size["width"] ** 2,
)
register_bug(
    "no-grey-floor", "LINK-10", compute_no_link_grey=lambda self, d: 2 * max(255 - d, 1e-9) / 255**2
)
register_bug(
    "no-log1p", "LINK-12", compute_cost=lambda self, z: z if z > 40 else math.log(1 + math.exp(z))
)
register_bug(
    "overflowing-cost",
    "LINK-12",
    compute_cost=lambda self, z: math.log1p(math.exp(z)) if z < 709 else math.inf,
)
register_bug("float32-links", "GEN-3", stage="links", **patch_output_to_float32("links"))

# Graph

register_bug(
    "no-contrast-reversal",
    "GRAPH-3",
    list_targets=lambda self, s, nodes: [
        t for t in Model.list_targets(self, s, nodes) if t % 2 == s % 2
    ],
)
register_bug(
    "left-side-against-left",
    "GRAPH-1",
    reverse_tangent=lambda self, t: (
        Model.reverse_tangent(self, t) | {"bright": t["dark"], "dark": t["bright"]}
    ),
)
register_bug(
    "link-to-own-opposite",
    "GRAPH-3",
    list_targets=lambda self, s, nodes: {*range(len(nodes))} - {s},
)
register_bug(
    "fixed-search-radius",
    "GRAPH-3",
    list_targets=lambda self, s, nodes: [
        t
        for t in Model.list_targets(self, s, nodes)
        if math.hypot(*get_gap(nodes[s], nodes[t])) < 500
    ],
)
register_bug(
    "nearest-not-likeliest",
    "GRAPH-4",
    list_targets=lambda self, s, nodes: sorted(
        Model.list_targets(self, s, nodes), key=lambda t: math.hypot(*get_gap(nodes[s], nodes[t]))
    )[: 4 * self.p.m],
)
register_bug(
    "tie-to-the-higher-target",
    "GRAPH-5",
    select_links=lambda self, links: sorted(links, key=lambda x: (x["cost"], -x["target"]))[
        : self.p.m
    ],
)
register_bug(
    "sorted-by-probability",
    "GRAPH-4",
    select_links=lambda self, links: sorted(links, key=lambda x: -math.exp(-x["cost"]))[: self.p.m],
)
register_bug(
    "wrapped-turn",
    "GRAPH-6",
    get_link_turn=lambda self, link: math.remainder(Model.get_link_turn(self, link), math.tau),
)
register_bug(
    "headings-to-two-pi",
    "GRAPH-2",
    compute_heading=lambda self, n: Model.compute_heading(self, n) % math.tau,
)

# Cycles

register_bug("no-rotation-rule", "CYCLE-3", can_close=lambda self, walk, index: True)
register_bug("clockwise-only", "CYCLE-3", can_close=lambda self, walk, index: index == 1)
register_bug("injective-on-nodes", "CYCLE-2", can_visit=lambda self, node, walk: node not in walk)
register_bug("one-direction", "CYCLE-6", list_start_nodes=lambda self, tangent: [2 * tangent])
register_bug("no-turn-bound", "CYCLE-4", is_within_bound=lambda self, turn: True)
register_bug(
    "strict-bound", "CYCLE-4", is_within_bound=lambda self, t: abs(t) < math.tau * self.p.max_turns
)
register_bug(
    "closing-turn-as-summed", "CYCLE-4", get_running_turn=lambda self, walk, node, turn: turn
)
register_bug(
    "one-sided-bound", "CYCLE-4", is_within_bound=lambda self, t: t <= math.tau * self.p.max_turns
)
register_bug(
    "three-tangents-at-least",
    "CYCLE-1",
    can_close=lambda self, walk, index: len(walk) > 2 and Model.can_close(self, walk, index),
)
register_bug("label-setting-as-exact", "CYCLE-6", LabelSetting, level="exact")
register_bug(
    "core-that-finds-nothing", "CYCLE-6", LabelSetting, find_closure=lambda self, graph, t: None
)
register_bug(
    "core-in-one-direction", "CYCLE-6", list_start_nodes=lambda self, t: [2 * t], level="core"
)
register_bug(
    "ties-whatever-the-length",
    "CYCLE-7",
    get_cycle_key=lambda self, c: Model.get_cycle_key(self, c)[::2],
)
register_bug(
    "ties-from-the-start",
    "CYCLE-7",
    get_cycle_key=lambda self, c: (*Model.get_cycle_key(self, c)[:2], c["nodes"]),
)
register_bug("never-reversed", "CYCLE-8", should_reverse=lambda self, nodes, index: False)
register_bug("from-the-highest-node", "CYCLE-8", get_first_node=lambda self, nodes: max(nodes))
register_bug(
    "duplicates-kept",
    "CYCLE-9",
    remove_duplicates=lambda self, cycles: [*map(self.to_canonical, cycles)],
)
register_bug(
    "float32-path-costs",
    "CYCLE-6",
    get_cycle_key=lambda self, c: (to_float32(c["cost"]), *Model.get_cycle_key(self, c)[1:]),
)
register_bug(
    "duplicates-by-node-set",
    "CYCLE-9",
    remove_duplicates=lambda self, cycles: list(
        {frozenset(c["nodes"]): c for c in Model.remove_duplicates(self, cycles)}.values()
    ),
)
register_bug("float32-cycles", "GEN-3", stage="cycles", **patch_output_to_float32("cycles"))


class LimitedMarks(LabelSetting):
    """Searches as CYCLE-6 suggests, but falls back to label-setting after eight marks."""

    level = "exact"

    def find_closure(self, graph, tangent):
        states, marks = StateGraph(decode_graph(graph), self.p), set()
        while len(marks) <= 8:
            paths = pop_paths(states, tangent, marks)
            goals = (p for p in paths if p.is_closed and p.winding in states.rotation_indices)
            if not (path := next(goals, None)):
                return None
            tangents = [node // 2 for node in path.nodes[:-1]]
            if not (repeated := {index for index in tangents if tangents.count(index) > 1}):
                return encode_cycle(to_cycle(states, path))
            marks |= repeated
        return super().find_closure(graph, tangent)


register_bug("fallback-after-eight-marks", "CYCLE-6", LimitedMarks)

# Contours

register_bug(
    "ends-never-merge", "CONT-3", should_merge=lambda self, a, b, count: get_gap(a, b) == (0, 0)
)
register_bug(
    "bars-collapse",
    "CONT-3",
    should_merge=lambda self, a, b, count: Model.should_merge(self, a, b, 3),
)
register_bug(
    "advance-along-the-first",
    "CONT-3",
    should_merge=lambda self, a, b, n: (
        Model.should_merge(self, a, b, n) and compute_dot(get_gap(a, b), get_vector(a)) <= 0
    ),
)
register_bug("no-corners", "CONT-3", is_steep=lambda self, u, v: False)
register_bug("corners-however-flat", "CONT-3", is_steep=lambda self, u, v: compute_cross(u, v) != 0)
register_bug(
    "steep-at-a-tie",
    "CONT-3",
    is_steep=lambda self, u, v: 2 * abs(compute_cross(u, v)) >= abs(compute_dot(u, v)),
)
register_bug("corners-however-far", "CONT-3", is_close=lambda self, corner, halfway: True)
register_bug("every-gap-bridged", "CONT-4", is_bridged=lambda self, a, b: True)
register_bug("either-way-round", "CONT-5", is_anticlockwise=lambda self, points: False)
register_bug(
    "area-not-halved",
    "CONT-6",
    compute_area=lambda self, points: 2 * Model.compute_area(self, points),
)
register_bug("never-crossing", "CONT-7", is_separating=lambda self, side, other: False)
register_bug(
    "salience-is-size", "CONT-8", compute_salience=lambda self, segments, size, *rest: size
)
register_bug("size-is-area", "CONT-8", compute_size=lambda self, area, seen: math.sqrt(area))
register_bug("salience-without-cost", "CONT-8", compute_cost_penalty=lambda self, cost: 1)
register_bug(
    "likeliest-first", "CONT-9", get_contour_key=lambda self, contour: -contour["log_likelihood"]
)
register_bug(
    "ties-as-they-come", "CONT-9", get_contour_key=lambda self, contour: -contour["salience"]
)
register_bug("even-odd-regions", "CONT-10", is_inside=lambda self, winding: winding % 2)
register_bug("right-side-inside", "CONT-10", is_left=lambda self, crossing, x: crossing < x)
register_bug("copies-of-copies", "CONT-11", can_suppress=lambda self, contour: True)
register_bug("copies-left-in-place", "CONT-11", move_copies_last=lambda self, contours: contours)

# End to end: every stage is correct on its own.

register_bug(
    "stages-joined-in-float32",
    "GEN-3",
    stage="pipeline",
    solve_pipeline=lambda self, stage_input: Model.solve_pipeline(
        _Float32Input(self.p), stage_input
    ),
)


register_bug("no-domain-cap", "PIPE-3", stage="pipeline", get_domain=lambda self, image: image)


class _Float32Input(Model):
    def __init__(self, parameters):
        self.p = parameters

    def solve_stage(self, stage, stage_input):
        return super().solve_stage(stage, to_float32(stage_input))
