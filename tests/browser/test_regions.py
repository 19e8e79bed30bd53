"""The Regions step shows every region, and the reason for each decision."""

from collections import Counter

import pytest
from PIL import Image, ImageDraw

from reference import close_segments, find_contours
from tests.browser.conftest import IMAGES
from tests.browser.driver import matches_numbers

EXPLANATIONS = {
    "selected": "Selected, and refined",
    "hole": "Selected as a hole",
    "overlap": "Rejected: it overlaps",
    "marking": "Rejected: it lies inside",
    "low_score": "Rejected: its score",
}


@pytest.fixture(scope="module")
def coins():
    """Coins, one of them with a hole."""
    with Image.open(IMAGES / "coins.pgm") as file:
        image = file.crop((0, 160, 240, 303))
    ImageDraw.Draw(image).circle((46, 100), 12, fill=40)
    return find_contours(image)


def test_a_click_selects_the_region_and_its_candidate(open_page, coins):
    driver = open_page(coins, "#step=regions")
    region = next(region for region in coins.regions if not region.holes)
    driver.click_image(*region.centroid)
    values = driver.read_values()
    assert matches_numbers(values["count"], len(coins.regions))
    assert matches_numbers(values["area"], region.area)
    assert matches_numbers(values["perimeter"], region.perimeter)
    assert matches_numbers(values["decision"], region.label)
    assert matches_numbers(values["score"], region.score)


def test_each_kind_of_decision_is_counted_and_explained(open_page, coins):
    driver = open_page(coins, "#step=regions")
    counts = Counter(decision.reason for decision in coins.decisions)
    assert {"selected", "hole", "overlap", "low_score"} <= counts.keys()
    for reason, count in counts.items():
        driver.press_button(f"{reason.replace('_', ' ')}: {count}")
        number = driver.read_table("candidates")[0][0]
        driver.press_button(number)
        decision, values = coins.decisions[int(number) - 1], driver.read_values()
        assert decision.reason == reason
        assert values["decision"].startswith(EXPLANATIONS[reason])
        assert matches_numbers(values["score"], decision.score)
        expected = (decision.score,) if reason == "low_score" else (decision.label,)
        assert matches_numbers(values["decision"], *expected)
        driver.read_canvas()


def test_a_click_outside_the_regions_selects_a_candidate(open_page, coins):
    driver = open_page(coins, "#step=regions")
    driver.click_image(46, 100)
    assert driver.read_values()["source"]
    assert driver.read_table("candidates")


def test_a_contour_and_its_candidate_link_to_each_other(open_page, coins):
    number, decision = next(
        (n, d) for n, d in enumerate(coins.decisions, 1) if d.source == "contour"
    )
    driver = open_page(coins, "#step=regions")
    driver.section.get_by_label("candidate").fill(str(number))
    driver.press_button(f"contour {decision.contour_index + 1}")
    assert (driver.step, driver.selected_index) == ("contours", str(decision.contour_index + 1))
    driver.press_button(decision.reason.replace("_", " "))
    assert matches_numbers(driver.read_values()["candidate"], number)


def test_the_cells_of_a_drawing_have_no_candidates(open_page):
    square = [(5, 5, 25, 5), (25, 5, 25, 25), (25, 25, 5, 25), (5, 25, 5, 5)]
    driver = open_page(close_segments(square, (30, 30)), "#step=regions")
    driver.click_image(15, 15)
    assert matches_numbers(driver.read_values()["area"], 400)
    assert "no candidates" in driver.section.inner_text()
    assert driver.command == "close_segments(segments, (30, 30), Parameters(), method='paper')"


def test_a_prompt_explains_its_region(open_page):
    result = find_contours(IMAGES / "shapes.pgm", points=[(40, 60)])
    driver = open_page(result, "#step=regions")
    driver.click_image(40, 60)
    assert matches_numbers(driver.read_values()["area"], result.regions[0].area)
    assert "each given box or point" in driver.section.inner_text()
