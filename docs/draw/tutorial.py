"""A figure for each stage of the tutorial, and one for its experiments."""

import math

from docs.draw.figure import (
    GREY,
    ORANGE,
    RED,
    SKY,
    WHITE,
    YELLOW,
    Figure,
    Panel,
    get_gap,
    get_image_box,
    get_midpoint,
    get_segment,
    make_box,
)
from docs.draw.paper import draw_link
from reference import Parameters, Result, find_contours
from reference.dijkstra import Event, label_setting
from reference.geometry.polygons import Box, Point
from reference.graph import directed
from reference.output import View
from reference.output.figure import select_long_cycles
from reference.rotation import StateGraph

BOW_BOX = make_box((150, 34), 84, 48)


def add_tangent_panel(figure: Figure, result: Result, box: Box, caption: str) -> Panel:
    """Add and return a panel with the dimmed image and the tangents in grey."""
    panel = figure.add_panel(box, caption)
    panel.draw_image(result.image, 0.35)
    panel.draw_lines(map(get_segment, result.tangents), GREY, 1.2)
    return panel


def find_nearest_tangent(result: Result, point: Point) -> int:
    """Return the index of the tangent whose midpoint is nearest to `point`."""
    distances = [math.dist(get_midpoint(tangent), point) for tangent in result.tangents]
    return distances.index(min(distances))


def find_occluded_link(result: Result) -> tuple[int, int]:
    """Return the nodes of the link under the twig: the longest in the pebble's cycle."""
    nodes = result.cycles.closures[find_nearest_tangent(result, (66, 28))].cycle.canonical().nodes
    pairs = zip(nodes, (*nodes[1:], nodes[0]), strict=True)
    return max(pairs, key=lambda pair: result.posterior(*pair).observables.r)


def draw_edges(result: Result) -> Figure:
    """Draw the image, and its edge points coloured by scale."""
    figure, box = Figure(2), get_image_box(result.image)
    figure.add_panel(box, "shapes.pgm").draw_image(result.image, 1)
    panel = figure.add_panel(box, "Edge points, by the scale that found them")
    panel.draw_image(result.image, 0.35)
    scales = sorted({point.scale for point in result.edges})
    for k, (scale, colour) in enumerate(zip(scales, (SKY, YELLOW, RED, WHITE), strict=False)):
        panel.draw_edges((point for point in result.edges if point.scale == scale), colour)
        panel.draw_label(f"σ = {scale:.1f}", (16 + 28 * k, 123), colour, 14)
    return figure


def draw_tangents(result: Result) -> Figure:
    """Draw the tangents, and label the ten longest."""
    figure = Figure(1, 700)
    panel = figure.add_panel(
        get_image_box(result.image), "The tangents, with the first ten numbered"
    )
    panel.draw_image(result.image, 0.35)
    panel.draw_arrows(result.tangents, ORANGE, 1.8)
    for index, tangent in enumerate(result.tangents[:10]):
        panel.label_tangent(str(index), tangent, WHITE, 12)
    return figure


def draw_links(result: Result) -> Figure:
    """Draw Fig. 4 for the link under the twig, and for a turn onto the twig."""
    (source, target), figure = find_occluded_link(result), Figure(2)
    t1 = directed(result.tangents, source)
    onto = min(
        (2 * find_nearest_tangent(result, (91, 99)) + direction for direction in (0, 1)),
        key=lambda node: result.posterior(source, node).cost,
    )
    for node in (target, onto):
        posterior = result.posterior(source, node)
        caption = f"From node {source} to node {node}: cost {posterior.cost:.3g}"
        panel = add_tangent_panel(figure, result, make_box((77, 87), 56, 42), caption)
        draw_link(panel, t1, directed(result.tangents, node), posterior)
    return figure


def draw_graph(result: Result) -> Figure:
    """Draw the links of one node, and of all nodes."""
    source, figure = find_occluded_link(result)[0], Figure(2)
    start = directed(result.tangents, source)
    detail = add_tangent_panel(
        figure, result, make_box((68, 92), 80, 52), f"The continuations of node {source}"
    )
    targets = [directed(result.tangents, link.target) for link in result.graph.links[source]]
    detail.draw_lines((get_gap(start, target) for target in targets), ORANGE, 1.8, dotted=True)
    detail.draw_arrows(targets, ORANGE)
    detail.draw_arrows([start], WHITE, 3)
    for link, target in zip(result.graph.links[source], targets, strict=True):
        detail.label_tangent(str(link.target), target, ORANGE, 16)
    overview = add_tangent_panel(
        figure, result, get_image_box(result.image), "Every link: thick if p ≥ ½"
    )
    nodes = [directed(result.tangents, node) for node in range(len(result.graph.links))]
    joins = [
        (get_gap(nodes[node], nodes[link.target]), link.cost <= math.log(2))
        for node, links in enumerate(result.graph.links)
        for link in links
    ]
    overview.draw_lines((join for join, likely in joins if not likely), SKY, 0.4)
    overview.draw_lines(map(get_segment, result.tangents), WHITE, 1.5)
    overview.draw_lines((join for join, likely in joins if likely), ORANGE, 2.5)
    return figure


def draw_search(result: Result) -> Figure:
    """Draw three steps of the search from a tangent of the bow."""
    events: list[Event] = []
    tangent = find_nearest_tangent(result, (134, 22))
    label_setting(StateGraph(result.graph, result.parameters), tangent, 10**6, events.append)
    steps = [event for event in events if event.kind != "reached"]
    rejected = next(event for event in steps if event.kind == "rejected")
    figure = Figure(3)
    for event, colour, status in [
        (steps[8], YELLOW, "an open path"),
        (rejected, RED, f"index {rejected.winding}, rejected"),
        (steps[-1], YELLOW, f"index {steps[-1].winding}, accepted".replace("-", "−")),
    ]:
        number = steps.index(event) + 1
        panel = add_tangent_panel(
            figure, result, BOW_BOX, f"Step {number}: {status}\ncost {event.cost:.3g}"
        )
        panel.draw_path([directed(result.tangents, node) for node in event.nodes], colour)
        panel.draw_arrows([directed(result.tangents, event.nodes[0])], WHITE, 3)
    return figure


def draw_experiments(result: Result) -> Figure:
    """Draw the cycles of the tangents over 10 pixels long, under other parameters."""
    figure = Figure(2)
    for caption, change in [
        ("m = 1", {"m": 1}),
        ("No rotation constraint", {"unit_rotation": False}),
        ("P = 50,000", {"prior_ratio": 50_000}),
        ("ε = 3", {"epsilon": 3}),
    ]:
        other = find_contours(result.image, Parameters(**change))
        panel = figure.add_panel(get_image_box(result.image), caption)
        panel.draw_image(result.image, 0.45)
        panel.draw_contours(contour for _, contour in select_long_cycles(other, View()))
    return figure
