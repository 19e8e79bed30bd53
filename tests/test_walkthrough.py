"""The data of the walkthrough. tests/browser/ tests the page that shows it."""

import math
import random
import shlex
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image, ImageFilter

from reference import Closure, Cycle, InputError, Parameters, close_segments, find_contours
from reference.arguments import USED_PARAMETERS
from reference.cli import main
from reference.dijkstra import label_setting
from reference.likelihood import LinkModel
from reference.nodes import reverse_path
from reference.rotation import StateGraph
from reference.walkthrough import render, searches
from reference.walkthrough.incremental import update_result
from reference.walkthrough.links import MAX_LINKS, build_link_table
from reference.walkthrough.searches import record_searches
from reference.walkthrough.settings import PARAMETER_STEPS, describe_command, describe_parameters
from reference.walkthrough.tables import count_gaps

IMAGES = Path(__file__).parents[1] / "docs" / "images"


@pytest.fixture(scope="module")
def result():
    with Image.open(IMAGES / "coins.pgm") as image:
        return find_contours(image.crop((0, 160, 240, 303)))


def reconstruct_nodes(search, step):
    nodes = [step.node]
    while step.parent is not None:
        step = search.steps[step.parent]
        nodes.append(step.node)
    return tuple(reversed(nodes))


def test_a_recording_has_every_path_that_leaves_the_frontier(result):
    states = StateGraph(result.graph, result.parameters)
    for search in record_searches(result, [20, 40, 60])[:3]:
        events = []
        label_setting(states, search.tangent, result.parameters.budget, events.append)
        expected = [(e.kind, e.nodes, e.cost) for e in events if e.kind != "reached"]
        actual = [(s.kind, reconstruct_nodes(search, s), s.cost) for s in search.steps[:300]]
        assert actual == expected[:300]
        assert len(search.steps) == len(expected)


def test_each_step_takes_the_cheapest_path_on_the_frontier(result):
    for search in record_searches(result, ()):
        for index, (previous, step) in enumerate(pairwise(search.steps[1:60]), 2):
            frontier = [
                label
                for label in search.frontier
                if label.parent < index <= (label.removed_at or math.inf)
            ]
            assert len(frontier) == previous.frontier_size
            assert (step.node, step.parent, index) in frontier
            parents = [search.steps[label.parent] for label in frontier]
            costs = [
                parent.cost + result.graph.link(parent.node, label.node).cost
                for parent, label in zip(parents, frontier, strict=True)
            ]
            assert step.cost == pytest.approx(min(costs), rel=1e-12)


def test_each_leading_contour_has_a_search(result):
    cycles = [result.cycles.closures[s.tangent].cycle for s in record_searches(result, ())]
    costs = {cycle.cost for cycle in cycles if cycle}
    assert costs >= {-contour.log_likelihood for contour in result.contours[:10]}


def test_a_long_search_is_truncated_unless_it_is_requested(result, monkeypatch):
    monkeypatch.setattr(searches, "MAX_STEPS_PER_SEARCH", 5)
    truncated = record_searches(result, ())[0]
    complete = record_searches(result, [truncated.tangent])[0]
    assert truncated.steps == complete.steps[:5]
    assert (truncated.verdict, complete.verdict) == ("truncated", "same")


def test_each_factor_of_a_link_has_the_density_of_the_paper():
    def compute_log_density(value, sigma):
        return math.log(2 / (math.sqrt(2 * math.pi) * sigma)) - value**2 / (2 * sigma**2)

    result = close_segments([(0, 5, 10, 5), (14, 8, 34, 8)], (50, 20), Parameters(m=1))
    table = build_link_table(result, [0])
    theta = math.atan2(3, 4)
    expected = {
        "curvatureGap": compute_log_density(5, 2),
        "interruptionGap": compute_log_density(5, 0.5 * 10),
        "cornerGap": compute_log_density(5, 2),
        "curvatureAngles": 2 * compute_log_density(theta, math.radians(10)),
        "interruptionAngles": 2 * compute_log_density(theta, math.radians(10)),
        "cornerAngles": 2 * compute_log_density(theta, math.radians(90)),
        "noLinkGap": math.log(2 * math.pi * 5 / (50 * 20)),
    }
    actual = {name: table[name]["values"][0] / table[name]["scale"] for name in expected}
    assert actual == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("sides", "expected"), [("...", 0), ("bbb", 1), (".bb.b.", 2), ("bb..bb", 1), ("b.b.b", 2)]
)
def test_consecutive_bridged_sides_are_one_gap(sides, expected):
    assert count_gaps([side == "b" for side in sides]) == expected


@pytest.mark.parametrize(
    ("parameters", "options", "view"),
    [
        (Parameters(m=3, significance=1e-9, unit_rotation=False), {"white": 250.5}, {"top": 2}),
        (Parameters(), {"edge_map": True, "frame": 0}, {"searches": [1, 0]}),
        (Parameters(), {"boxes": [(10, 20, 110, 120)], "points": [(165.5, 95)]}, {}),
        (Parameters(noise=4), {"method": "objects", "working_size": 100}, {}),
    ],
)
def test_the_command_reproduces_the_page(tmp_path, monkeypatch, parameters, options, view):
    name = "-it's $HOME.pgm"
    monkeypatch.chdir(tmp_path)
    result = find_contours((IMAGES / "shapes.pgm").copy(Path(name)), parameters, **options)
    command = describe_command(result, name, view.get("searches", ()), view.get("top"))
    assert main(shlex.split(command["text"])[1:]) == 0
    assert Path("walk.html").read_text(encoding="utf-8") == render(result, name, **view)


def test_a_reversed_cycle_has_the_verdict_same():
    square = close_segments([(0, 0, 20, 0), (20, 0, 20, 20), (20, 20, 0, 20), (0, 20, 0, 0)])
    cycle = square.cycles.closures[0].cycle
    reverse = Cycle(reverse_path(cycle.nodes), cycle.cost, -cycle.rotation_index)
    for answer in (cycle, reverse):
        closures = (Closure(answer, True), *square.cycles.closures[1:])
        result = replace(square, cycles=square.cycles._replace(closures=closures))
        assert record_searches(result, [0])[0].verdict == "same"


@pytest.mark.parametrize("tangent", [-1, 10**6, "3", 2.0])
def test_an_unknown_tangent_is_refused(result, tangent):
    with pytest.raises(InputError, match=f"indices are 0 to {len(result.tangents) - 1}"):
        render(result, "coins", [tangent])


def test_the_objects_method_has_no_search_to_request():
    result = find_contours(IMAGES / "shapes.pgm", method="objects")
    with pytest.raises(InputError, match="no search"):
        render(result, "shapes", [0])


def test_the_page_is_deterministic(result):
    assert render(result, "coins") == render(result, "coins")


def test_a_400_by_300_image_of_dense_edges_stays_under_3_mb():
    grain = Image.frombytes("L", (133, 100), random.Random(1).randbytes(133 * 100))
    image = grain.resize((400, 300), Image.Resampling.BICUBIC)
    result = find_contours(image, Parameters(noise=6, budget=300))
    assert 12 * len(result.tangents) > MAX_LINKS
    assert len(render(result, "grain").encode()) < 3_000_000


def perturb_parameters(names):
    """Return parameters in which each of `names` differs from its default."""
    special = {"unit_rotation": False, "budget": 3, "m": 2}
    special |= {"p_curvature": 0.2, "p_interruption": 0.3, "p_corner": 0.5}
    return Parameters(**{
        name: special[name] if name in special else 0.5 * getattr(Parameters(), name)
        for name in names
    })  # fmt: skip


@pytest.fixture(scope="module")
def small_photograph():
    with Image.open(IMAGES / "coins.pgm") as image:
        return image.crop((10, 170, 160, 300))


@pytest.fixture(scope="module")
def small_edge_map(small_photograph):
    return small_photograph.filter(ImageFilter.FIND_EDGES).point(lambda level: 255 * (level > 160))


@pytest.mark.parametrize("edge_map", [False, True])
@pytest.mark.parametrize("step", ["links", "graph", "cycles", "contours"])
def test_reusing_stages_gives_the_result_of_a_full_run(
    small_photograph, small_edge_map, step, edge_map
):
    image = small_edge_map if edge_map else small_photograph
    previous = find_contours(image, edge_map=edge_map)
    used = USED_PARAMETERS["paper", "edge map" if edge_map else "image"]
    parameters = perturb_parameters(name for name in used if PARAMETER_STEPS[name] == step)
    updated = update_result(previous, parameters)
    expected = find_contours(image, parameters, edge_map=edge_map)
    assert updated == expected
    assert updated.regions == expected.regions
    assert updated.tangents is previous.tangents
    assert (updated.graph is previous.graph) == (step in ("cycles", "contours"))


def test_no_stage_is_reused_after_a_change_of_the_tangents(result):
    assert update_result(result, Parameters(epsilon=2)) is None


@pytest.mark.parametrize(
    ("method", "edge_map", "steps"),
    [
        ("objects", False, {"image", "tangents", "contours"}),
        ("paper", True, {"image", "tangents", "links", "graph", "cycles", "contours"}),
    ],
)
def test_a_page_lists_the_used_parameters_on_its_own_steps(method, edge_map, steps):
    listed = describe_parameters(find_contours([[0] * 8] * 8, method=method, edge_map=edge_map))
    used = USED_PARAMETERS[method, "edge map" if edge_map else "image"]
    assert {parameter["name"] for parameter in listed} == used | {"method", "edge_map"}
    assert {parameter["step"] for parameter in listed} == steps


def test_a_custom_link_model_supplies_the_factors():
    class UniformModel(LinkModel):
        log_density = staticmethod(lambda value, sigma: -2.0)

    result = close_segments([(0, 5, 10, 5), (14, 8, 34, 8)], link_model=UniformModel)
    assert set(build_link_table(result, [0])["cornerAngles"]["values"]) == {-40}
    assert describe_command(result, "", (), None)["text"].endswith("link_model=UniformModel)")


def test_a_link_model_without_the_factors_is_refused():
    def create_model(*arguments):
        return SimpleNamespace(posterior=LinkModel(*arguments).posterior)

    result = close_segments([(0, 5, 10, 5), (14, 8, 34, 8)], link_model=create_model)
    with pytest.raises(InputError, match="subclass of LinkModel"):
        render(result, "segments")
