"""Counterparts of the paper's figures. The stages compute every cost and verdict."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from docs.draw import scenes
from docs.draw.figure import (
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    WHITE,
    YELLOW,
    Figure,
    Panel,
    get_gap,
    get_image_box,
    get_segment,
    make_box,
    translate_point,
)
from reference import (
    Graph,
    Grey,
    Link,
    Posterior,
    Result,
    Tangent,
    find_contours,
    find_cycles,
    link_posterior,
)
from reference.geometry.polygons import Point, iterate_sides
from reference.geometry.raster import BitMask
from reference.graph import compute_heading, directed
from reference.output import View
from reference.output.figure import group_disjoint_cycles, select_long_cycles
from reference.pipeline import close_tangents


def split_ring(ring: Sequence[Point], inset: float) -> list[Tangent]:
    """Return the sides of `ring` as tangents, shortened by `inset` pixels at each end."""
    full = [Tangent(*a, *b) for a, b in iterate_sides(ring)]
    return [
        Tangent(
            *translate_point(t[:2], compute_heading(t), inset),
            *translate_point(t[2:4], compute_heading(t), -inset),
        )
        for t in full
    ]


def draw_figure_1a() -> Figure:
    """Draw a tangent a whose best continuation is b, but whose best cycle goes through c."""
    left = split_ring([(44, 30), (96, 30), (78, 76), (46, 98), (16, 82), (18, 48)], 1.2)
    right = split_ring([(98.5, 30), (150, 30), (184, 52), (180, 90), (146, 102), (122, 74)], 1.2)
    result = close_tangents(Grey(200, 130, bytes(200 * 130)), (*left, *right))
    named = {"a": left[0], "b": right[0], "c": left[1]}
    to_b, to_c = (result.posterior(0, 2 * t).probability for t in (len(left), 1))
    figure = Figure(2)
    detail = figure.add_panel(
        make_box((97, 48), 120, 78), f"Locally, p(a → b) = {to_b:.2f} and p(a → c) = {to_c:.2f}"
    )
    detail.draw_lines(map(get_segment, result.tangents), GREY)
    detail.draw_path([named["a"], named["b"]], YELLOW, 3)
    overview = figure.add_panel(
        get_image_box(result.image), "The best cycles through a and through b"
    )
    for tangent, colour in ((0, ORANGE), (len(left), SKY)):
        nodes = result.cycles.closures[tangent].cycle.nodes
        overview.draw_path(
            [directed(result.tangents, node) for node in (*nodes, nodes[0])], colour, 2.5
        )
    for panel in (detail, overview):
        for name, tangent in named.items():
            panel.label_tangent(name, tangent, WHITE, 16 if name == "c" else -16)
    return figure


def compute_iou(a: Sequence[Point], b: Sequence[Point]) -> float:
    """Return the intersection over union of the rings `a` and `b`."""
    one, other = BitMask(a), BitMask(b)
    return one.count_overlap(other) / (one.size + other.size - one.count_overlap(other))


def draw_figure_1b() -> Figure:
    """Draw the cycles of two overlapping, patched objects."""
    result = find_contours(scenes.draw_patched_objects())
    figure, box = Figure(3), get_image_box(result.image)
    figure.add_panel(box, "Two patched objects").draw_image(result.image, 1)
    nearest = max(result.contours, key=lambda contour: compute_iou(contour.points, scenes.FRONT))
    iou = compute_iou(nearest.points, scenes.FRONT)
    for caption, contours in [
        (f"All {len(result.contours)} cycles", result.contours),
        (f"Best match to the front one: IoU {iou:.2f}", [nearest]),
    ]:
        panel = figure.add_panel(box, caption)
        panel.draw_image(result.image)
        panel.draw_contours(contours)
    return figure


def draw_figure_2() -> Figure:
    """Draw the errors of edge points along a straight edge and at a junction."""
    result, figure = find_contours(scenes.junction()), Figure(2)
    for centre, caption in [
        ((47, 41), "(a) Edge points along a straight edge (dotted)"),
        (scenes.JUNCTION, "(b) Edge points where three straight edges meet"),
    ]:
        panel = figure.add_panel(make_box(centre, 24, 16), caption)
        panel.draw_image(result.image, 0.6)
        panel.draw_lines([(scenes.JUNCTION, end) for end in scenes.ARMS], WHITE, 2, dotted=True)
        panel.draw_edges(result.edges, ORANGE, 3.5)
    return figure


def draw_figure_3() -> Figure:
    """Draw the greedy extraction of tangents, longest first."""
    result, figure = find_contours(scenes.draw_blob()), Figure(3)
    count = len(result.tangents)
    for removed_count, drawn_count, caption in [
        (0, 1, "(a) The longest tangent"),
        (1, 0, "(b) Its points are subtracted"),
        (count, count, f"(c) And so on: {count} tangents"),
    ]:
        removed = {point for tangent in result.tangents[:removed_count] for point in tangent.points}
        panel = figure.add_panel(get_image_box(result.image), caption)
        panel.draw_image(result.image, 0.3)
        panel.draw_edges((p for k, p in enumerate(result.edges) if k not in removed), SKY, 3)
        panel.draw_arrows(result.tangents[:drawn_count], ORANGE, 2.5)
    return figure


def draw_link(panel: Panel, t1: Tangent, t2: Tangent, link: Posterior) -> None:
    """Draw the construction of Fig. 4 for the `link` from `t1` to `t2`."""
    o, unit = link.observables, 1 / panel.zoom
    join, side = Tangent(t1.x1, t1.y1, t2.x0, t2.y0), math.copysign(1, o.turn)
    for name, before, turn, colour in [
        ("θa", t1, o.theta_a, YELLOW),
        ("θb", join, o.theta_b, PINK),
    ]:
        corner, heading = (before.x1, before.y1), compute_heading(before)
        arc = [translate_point(corner, heading + turn * k / 12, 48 * unit) for k in range(13)]
        panel.draw_lines([(corner, translate_point(corner, heading, 66 * unit)), arc], colour, 1.3)
        position = translate_point(corner, heading - side * 0.75, 62 * unit)
        panel.draw_label(f"{name} = {math.degrees(turn):z.0f}°".replace("-", "−"), position, colour)
    panel.draw_lines([get_gap(t1, t2)], WHITE, 3, dotted=True)
    panel.label_tangent(f"r = {o.r:.1f}", join, WHITE, 36 * side)
    for name, tangent, colour in [("t₁", t1, ORANGE), ("t₂", t2, SKY)]:
        panel.draw_arrows([tangent], colour, 3.5)
        panel.label_tangent(name, tangent, colour, 18 * side)


def draw_figure_4() -> Figure:
    """Draw, for each hypothesis, a link that it explains best."""
    figure = Figure(3)
    for r, theta_a, theta_b, length in [(4, 14, 14, 4.2), (30, 14, 14, 30), (4, 50, 55, 4.2)]:
        first = -math.radians(theta_a)
        t1 = Tangent(*translate_point((0, 0), first, -length), 0, 0, 200, 60)
        t2 = Tangent(r, 0, *translate_point((r, 0), math.radians(theta_b), length), 195, 64)
        link = link_posterior(t1, t2, 400, 300)
        terms = {
            "Curvature": link.log_curvature,
            "Interruption": link.log_interruption,
            "Corner": link.log_corner,
        }
        best = max(terms, key=terms.__getitem__)
        fraction = math.exp(terms[best] - link.log_link)
        caption = f"{best}: {fraction:.0%} of p(o | link)\np(link | o) = {link.probability:.3f}"
        draw_link(
            figure.add_panel(make_box((0.55 * r, -r / 20), 3.5 * r, 2.4 * r), caption), t1, t2, link
        )
    return figure


def sample_curve(curve: Callable[[float], Point], count: int) -> list[Tangent]:
    """Return `count` tangents along a closed `curve`, whose parameter runs from 0 to 2π."""
    return split_ring([curve(math.tau * (k + 0.3) / count) for k in range(count)], 1)


def evaluate_walk(tangents: list[Tangent], walk: list[int]) -> tuple[bool, int]:
    """Return whether `find_cycles` accepts the closed `walk`, and its rotation index."""
    nodes = [directed(tangents, node) for node in range(2 * len(tangents))]
    links: list[list[Link]] = [[] for _ in nodes]
    for source, target in pairwise([*walk, walk[0]]):
        link = link_posterior(nodes[source], nodes[target], 100, 100)
        links[source].append(Link(target, link.cost, link.observables.turn))
    graph = Graph(tuple(map(compute_heading, nodes)), tuple(map(tuple, links)))
    index = round(sum(link.turn for out in links for link in out) / math.tau)
    return any(len(cycle.nodes) == len(walk) for cycle in find_cycles(graph).distinct), index


def draw_figure_5() -> Figure:
    """Draw three closed walks that the topological constraints reject, and one they accept."""
    sin, cos = math.sin, math.cos
    end = [(11, 0), (20, -19), (37, -19), (45, 0), (37, 19), (20, 19)]
    ends = split_ring(end, 1) + split_ring([(-x, -y) for x, y in end], 1)
    dumbbell = [Tangent(-9, 0, 9, 0), *ends]
    twice = [0, *range(2, 14, 2), 1, *range(14, 26, 2)]
    eight = sample_curve(lambda a: (44 * cos(a), 24 * sin(2 * a)), 18)
    double = sample_curve(lambda a: translate_point((-30, 0), a, 18 + 50 * cos(a)), 20)
    twisted = sample_curve(lambda a: (45 * cos(a), 20 * sin(3 * a)), 26)
    figure = Figure(4)
    for name, tangents, walk in [
        ("(a) One tangent twice", dumbbell, twice),
        ("(b) Figure of eight", eight, None),
        ("(b) Double loop", double, None),
        ("(c) Crossing twice", twisted, None),
    ]:
        walk = walk or list(range(0, 2 * len(tangents), 2))
        accepted, index = evaluate_walk(tangents, walk)
        verdict = f"index {abs(index)}: {'accepted' if accepted else 'rejected'}"
        panel = figure.add_panel(make_box((0, 0), 100, 90), f"{name}\n{verdict}")
        path = [directed(tangents, node) for node in (*walk, walk[0])]
        panel.draw_path(path, GREEN if accepted else RED, 1.8)
    return figure


def draw_panels(result: Result, top: int) -> Figure:
    """Draw Fig. 6 or 8 for the first `top` contours, in up to four panels of disjoint cycles."""
    groups = group_disjoint_cycles(select_long_cycles(result, View(top=top)))
    figure = Figure(2)
    for letter, group in zip("abcd", groups, strict=False):
        panel = figure.add_panel(get_image_box(result.image), f"({letter})")
        panel.draw_image(result.image, 0.7)
        panel.draw_contours((contour for _, contour in group), 1.8)
    return figure
