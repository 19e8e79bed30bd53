"""Every index on the page is the API's."""

import math
from collections import Counter
from itertools import groupby

import pytest

from reference import Parameters, Result
from reference.dijkstra import label_setting
from reference.pipeline import close_tangents
from reference.rotation import StateGraph
from tests.browser.driver import (
    format_node,
    get_midpoint,
    matches_numbers,
    matches_probability,
    matches_significant,
    parse_numbers,
)


def list_search_steps(result, tangent):
    events = []
    states = StateGraph(result.graph, result.parameters)
    label_setting(states, tangent, result.parameters.budget, events.append)
    return [event for event in events if event.kind != "reached"]


def test_image(open_page, result):
    driver = open_page(result)
    for x, y in [(3, 5), (60, 50), (150, 90)]:
        driver.click_image(x, y)
        values = driver.read_values()
        assert matches_numbers(values["pixel"], x, y)
        assert matches_numbers(values["grey"], result.image.get_row(y)[x])
    assert matches_numbers(values["size"], result.width, result.height)
    assert matches_numbers(values["noise"], result.noise)


def test_edges(open_page, result):
    driver = open_page(result).open_step("Edges")
    scales = sorted(Counter(point.scale for point in result.edges).items())
    for row, scale in zip(driver.read_table("scales"), scales, strict=True):
        assert matches_numbers(" ".join(row), *scale)
    point = result.edges[result.tangents[0].points[5]]
    driver.click_image(point.x, point.y)
    values = driver.read_values()
    assert matches_numbers(values["count"], len(result.edges))
    assert matches_numbers(values["position"], point.x, point.y)
    assert matches_numbers(values["scale"], point.scale)
    assert matches_numbers(values["normal"], math.degrees(math.atan2(point.ny, point.nx)))
    assert matches_numbers(values["bright"], point.bright)
    assert matches_numbers(values["dark"], point.dark)


def test_tangents(open_page, result):
    driver = open_page(result).open_step("Tangents")
    for index in (0, 3, 11):
        t = result.tangents[index]
        driver.click_image(*get_midpoint(t))
        values = driver.read_values()
        assert driver.selected_index == str(index)
        assert matches_numbers(values["from"] + values["to"], t.x0, t.y0, t.x1, t.y1)
        assert matches_numbers(values["length"], t.length)
        assert matches_numbers(values["edgeCount"], len(t.points))
        assert matches_numbers(values["bright"], t.bright)
        assert matches_numbers(values["dark"], t.dark)
    assert matches_numbers(values["count"], len(result.tangents))


def check_link(values, link):
    o = link.observables
    expected = {
        "l1": o.l1,
        "l2": o.l2,
        "r": o.r,
        "thetaA": math.degrees(o.theta_a),
        "thetaB": math.degrees(o.theta_b),
        "deltaBright": o.delta_bright,
        "deltaDark": o.delta_dark,
        "curvature": link.log_curvature,
        "interruption": link.log_interruption,
        "corner": link.log_corner,
        "link": link.log_link,
        "noLink": link.log_no_link,
        "odds": link.log_odds,
    }
    for name, value in expected.items():
        if value is None:
            assert name not in values
        else:
            assert (
                values[name] == "−∞" if value == -math.inf else matches_numbers(values[name], value)
            ), name
    for name in ("curvature", "interruption", "corner", "noLink"):
        factors = [values.get(name + factor) for factor in ("Prior", "Gap", "Angles", "Intensity")]
        if expected[name] == -math.inf:
            assert factors[0] == "−∞"
        else:
            total = sum(parse_numbers(" ".join(filter(None, factors))))
            assert float(total) == pytest.approx(expected[name], abs=0.2)
    winner = max(("curvature", "interruption", "corner"), key=expected.get)
    assert values["winner"] == winner
    assert matches_numbers(
        values["winnerPercent"], 100 * math.exp(expected[winner] - link.log_link)
    )
    assert matches_probability(values["probability"], link.probability)
    assert matches_significant(values["cost"], link.cost)


def test_every_link_of_a_tangent(open_page, result):
    driver = open_page(result).open_step("Links")
    driver.select_index(7)
    for direction, source in [("ahead", 14), ("behind", 15)]:
        choices = driver.section.locator(f"[data-show={direction}] button").all()
        for choice, link in zip(choices, result.graph.links[source], strict=True):
            assert choice.text_content() == format_node(link.target)
            choice.click()
            check_link(driver.read_values(), result.posterior(source, link.target))


def test_the_link_total_and_the_prior_odds_are_explained(open_page, drawing):
    driver = open_page(drawing, "#step=links")
    values, text = driver.read_values(), driver.section.inner_text()
    assert f"ln(e{values['curvature']} + e{values['interruption']} + e{values['corner']})" in text
    assert "prior odds of 50 to 1 against a link" in text
    assert matches_numbers(values["logPriorRatio"], math.log(50))


def test_gap_count_is_the_number_of_runs_of_bridged_sides(open_page, objects):
    rank, contour = max(enumerate(objects.contours, 1), key=lambda pair: sum(pair[1].bridged))
    start = contour.bridged.index(False)
    rotated = contour.bridged[start:] + contour.bridged[:start]
    gap_count = sum(is_bridged for is_bridged, _ in groupby(rotated))
    assert gap_count < sum(contour.bridged)
    values = open_page(objects, f"#step=contours&rank={rank}").read_values()
    assert matches_numbers(values["gapCount"], gap_count)


def test_links_without_grey_levels_or_a_hypothesis(open_page, drawing):
    segments = tuple(t._replace(bright=None, dark=None, points=()) for t in drawing.tangents)
    parameters = Parameters(p_curvature=0.95, p_corner=0)
    result = Result.from_data(close_tangents(drawing.image, segments, parameters))
    driver = open_page(result, "#step=links&tangent=2")
    assert "Edges" not in driver.step_titles
    check_link(driver.read_values(), result.posterior(4, result.graph.links[4][0].target))


def test_graph(open_page, result):
    driver = open_page(result).open_step("Graph")
    assert matches_numbers(driver.read_values()["count"], 12 * len(result.tangents))
    driver.click_image(*get_midpoint(result.tangents[3]))
    for direction, source in [("ahead", 6), ("behind", 7)]:
        for row, link in zip(driver.read_table(direction), result.graph.links[source], strict=True):
            posterior = result.posterior(source, link.target)
            assert row[1] == format_node(link.target)
            assert matches_numbers(row[2], posterior.observables.r)
            assert matches_probability(row[3], posterior.probability)
            assert matches_significant(row[4], link.cost)
    driver.section.locator("[data-show=behind] tr").nth(2).click()
    assert driver.step == "links"
    check_link(driver.read_values(), result.posterior(7, result.graph.links[7][2].target))


def check_step(values, index, event):
    assert matches_numbers(values["time"], index)
    assert matches_significant(values["cost"], event.cost)
    assert matches_numbers(values["turns"], event.turns)


def test_stepping_through_a_search(open_page, result):
    driver = open_page(result).open_step("Cycles")
    events = list_search_steps(result, int(driver.selected_index))
    for index, event in enumerate(events[:8], 1):
        check_step(driver.read_values(), index, event)
        driver.press_button("One step forward")
    driver.press_button("One step back")
    check_step(driver.read_values(), 8, events[7])
    assert matches_numbers(driver.read_values()["stepCount"], len(events))


def test_a_rejected_closure(open_page, drawing):
    driver = open_page(drawing).open_step("Cycles")
    option = driver.page.locator("option", has_text="rejects").first
    driver.page.get_by_label("Search from").select_option(option.get_attribute("value"))
    events = list(enumerate(list_search_steps(drawing, int(driver.selected_index)), 1))
    closures = [(index, event) for index, event in events if event.kind != "settled"]
    assert closures[0][1].kind == "rejected"
    for index, event in closures:
        driver.press_button("Next closure")
        values = driver.read_values()
        check_step(values, index, event)
        assert matches_numbers(values["description"], event.winding)
        assert ("rejected" in values["description"]) == (event.kind == "rejected")


def test_a_requested_search_that_misses_the_best_cycle(open_page, photograph):
    states = StateGraph(photograph.graph, photograph.parameters)
    tangent, best = next(
        (t, cycle)
        for t, (cycle, _) in enumerate(photograph.cycles.closures)
        if cycle
        and (found := label_setting(states, t, 3000))
        and states.cost(found.weight) > 1.05 * cycle.cost
    )
    driver = open_page(photograph, f"#step=cycles&tangent={tangent}&time=9999", searches=[tangent])
    values = driver.read_values()
    assert "missed a better cycle" in values["verdict"]
    assert matches_significant(values["verdict"], best.cost)
    assert matches_significant(values["cost"], list_search_steps(photograph, tangent)[-1].cost)


def test_best_cycle_of_any_tangent(open_page, photograph):
    driver = open_page(photograph).open_step("Cycles")
    for tangent in (100, 200, 300):
        driver.select_index(tangent)
        cycle = photograph.cycles.closures[tangent].cycle
        rank = [c.log_likelihood for c in photograph.contours].index(-cycle.cost) + 1
        assert matches_numbers(
            driver.read_values()["bestCycle"], rank, float(f"{cycle.cost:.3g}"), cycle[-1]
        )
    driver.press_button(f"contour {rank}")
    assert (driver.step, driver.selected_index) == ("contours", str(rank))


@pytest.mark.parametrize("rank", [1, 3])
def test_contours(open_page, result, rank):
    driver = open_page(result).open_step("Contours")
    for row, contour in zip(driver.read_table("ranking"), result.contours[:10], strict=True):
        assert matches_significant(row[1], contour.salience)
        assert matches_numbers(f"{row[2]} {row[3]}", contour.area, 100 * contour.seen)
    driver.select_index(rank)
    values, contour = driver.read_values(), result.contours[rank - 1]
    assert matches_numbers(values["count"], len(result.contours))
    assert matches_numbers(values["area"], contour.area)
    assert matches_numbers(values["perimeter"], contour.perimeter)
    assert matches_numbers(values["seen"], 100 * contour.seen)
    assert matches_numbers(values["gapCount"], sum(contour.bridged))
    assert matches_numbers(values["tangentCount"], len(contour.nodes))
    assert matches_significant(values["cost"], -contour.log_likelihood)
    pairs = zip(contour.nodes, contour.nodes[1:] + contour.nodes[:1], strict=True)
    weakest = max(result.posterior(*pair).cost for pair in pairs)
    assert matches_significant(values["weakestCost"], weakest)
    driver.press_button(values["weakestLink"])
    assert driver.step == "links"
    assert matches_significant(driver.read_values()["cost"], weakest)
