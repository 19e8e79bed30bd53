"""The page can be used by mouse, keyboard and touch, on any screen, with any result."""

import re
import shlex
from dataclasses import asdict
from itertools import chain, pairwise

import pytest
from PIL import Image
from playwright.sync_api import expect

from reference import Parameters, close_segments, find_contours, find_many
from reference.cli.options import parse_options
from reference.terminal.console import Terminal
from reference.walkthrough import links
from tests.browser.conftest import IMAGES
from tests.browser.driver import PHONE, PROJECTOR, matches_numbers, parse_numbers

STEPS = ["Image", "Edges", "Tangents", "Links", "Graph", "Cycles", "Contours", "Regions"]


def visit_every_step(driver):
    """Check that each step draws a distinct canvas, and that nothing overflows horizontally."""
    checksums = set()
    for title in driver.step_titles:
        assert driver.open_step(title).step == title.lower()
        checksums.add(driver.read_canvas())
        for element in driver.page.locator("html, #sidebar").all():
            assert element.evaluate("e => e.scrollWidth <= e.clientWidth"), title
        assert not {"undefined", "null", "NaN"} & set(driver.section.inner_text().split())
    assert len(checksums) == len(driver.step_titles)


@pytest.mark.parametrize(
    ("result", "size"),
    [("drawing", PHONE), ("photograph", PHONE), ("drawing", PROJECTOR)],
    indirect=["result"],
)
def test_every_step_fits_the_viewport(open_page, result, size):
    driver = open_page(result, size=size)
    assert driver.step_titles == STEPS
    visit_every_step(driver)


def test_tangents_are_drawn_at_their_coordinates(open_page, drawing):
    driver = open_page(drawing).open_step("Tangents")
    driver.read_canvas()
    screen = driver.render_screenshot()
    for t in drawing.tangents[:10]:
        x, y = driver.to_screen((t.x0 + t.x1) / 2, (t.y0 + t.y1) / 2)
        red, _, blue = screen.getpixel((int(x), int(y)))
        assert red > blue + 100


def test_colour_is_shown_only_where_it_is_used(open_page):
    result = find_contours(Image.new("RGB", (200, 130), (200, 40, 40)))
    driver = open_page(result)
    for title, has_colour in [("Image", True), ("Edges", False), ("Regions", True)]:
        driver.open_step(title).click_image(100, 20)
        driver.read_canvas()
        position = tuple(map(int, driver.to_screen(100, 60)))
        red, green, _ = driver.render_screenshot().getpixel(position)
        assert (red > green + 50) == has_colour
    assert matches_numbers(driver.open_step("Image").read_values()["grey"], result.image.pixels[0])


def click_pixel(driver, x, y):
    driver.page.mouse.click(x, y)
    return [int(value) for value in parse_numbers(driver.read_values()["pixel"])]


def test_pan_and_zoom_by_mouse(open_page, drawing):
    driver = open_page(drawing)
    mouse, start, end = driver.page.mouse, driver.to_screen(40, 30), driver.to_screen(80, 70)
    mouse.move(*start)
    mouse.down()
    mouse.move(*end, steps=3)
    mouse.up()
    assert "pixel" not in driver.read_values()
    assert click_pixel(driver, *end) == [40, 30]
    before = driver.read_canvas()
    mouse.wheel(0, -120)
    assert driver.read_canvas() != before
    assert click_pixel(driver, *end) == [40, 30]
    assert click_pixel(driver, *driver.to_screen(120, 70)) == [70, 30]
    driver.press_button("Show the whole image")
    assert click_pixel(driver, *end) == [80, 70]


def test_keyboard_only(open_page, drawing):
    driver = open_page(drawing)
    keys = driver.page.keyboard
    for _ in range(len(STEPS) + 1):
        keys.press("Tab")
    keys.press("Enter")
    x, y = parse_numbers(driver.read_values()["pixel"])
    for key in ("+", "ArrowRight", "ArrowUp", "Enter"):
        keys.press(key)
    right, above = parse_numbers(driver.read_values()["pixel"])
    assert right > x
    assert above < y
    for title in STEPS[1:]:
        keys.press("PageDown")
        assert driver.step == title.lower()
    keys.press("4")
    driver.index_input.select_text()
    keys.type("12")
    assert (driver.step, driver.selected_index) == ("links", "12")
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):  # the focus survives re-rendering
        keys.press(key)
    third = drawing.posterior(24, drawing.graph.links[24][2].target)
    assert matches_numbers(driver.read_values()["r"], third.observables.r)


def test_playback_pauses_and_stops_at_a_closed_path(open_page, drawing):
    driver = open_page(drawing).open_step("Cycles")
    play_button = driver.page.locator("#play")
    driver.press_button("Play")
    expect(driver.section.locator("[data-show=time]")).not_to_have_text("1")
    driver.press_button("Pause")
    paused_time = driver.read_values()["time"]
    driver.page.wait_for_timeout(700)  # two steps of playback
    assert driver.read_values()["time"] == paused_time
    for name in ("Next closure", "One step back", "One step back", "Play"):
        driver.press_button(name)
    expect(play_button).not_to_have_text("Pause")
    assert driver.read_values()["description"].startswith("The path closes")


def test_select_and_deselect_a_contour(open_page, drawing):
    driver = open_page(drawing).open_step("Contours")
    driver.click_image(40, 60)
    assert driver.selected_index == "1"
    driver.page.mouse.click(5, 60)
    assert driver.selected_index == ""
    driver.select_index(2)
    driver.press_button("Watch the search")
    assert driver.step == "cycles"
    assert "contour 2," in driver.read_values()["bestCycle"]


def test_sliders(open_page, drawing):
    driver = open_page(drawing, top=2)
    for title, name, start in [
        ("Tangents", "extracted", len(drawing.tangents)),
        ("Contours", "top", 2),
    ]:
        assert matches_numbers(driver.open_step(title).read_values()[name], start)
        before = driver.read_canvas()
        driver.section.get_by_role("slider").fill("1")
        assert matches_numbers(driver.read_values()[name], 1)
        assert driver.read_canvas() != before


@pytest.mark.parametrize("step", ["links", "cycles", "contours", "constructor"])
def test_invalid_url_fields_are_ignored(open_page, drawing, step):
    driver = open_page(drawing, f"#step={step}&tangent=9999&source=-1&target=x&time=0&rank=0")
    assert driver.step == (step if step != "constructor" else "image")
    driver.read_canvas()


def test_click_selects_the_outline_under_the_pointer(open_page, objects):
    driver = open_page(objects).open_step("Contours")
    top = int(driver.read_values()["top"])
    outlines = [contour.points for contour in objects.contours[:top]]
    tested_ranks = []
    for rank, outline in enumerate(outlines, 1):
        others = [ring for ring in outlines if ring is not outline]
        clearance, point = max((compute_clearance(point, others), point) for point in outline)
        if clearance > 1.5 and len(tested_ranks) < 8:
            driver.page.goto(driver.page.url.split("#")[0] + "#step=contours")
            driver.click_image(*point)
            assert driver.selected_index == str(rank)
            tested_ranks.append(rank)
    assert len(tested_ranks) >= 5


def compute_clearance(point, rings):
    """Return the distance from `point` to the nearest side of any of `rings`."""
    p = complex(*point)
    sides = (pairwise(complex(*vertex) for vertex in (*ring, ring[0])) for ring in rings)
    return min(
        abs(a + (b - a) * min(1, max(0, ((p - a) / (b - a)).real)) - p)
        for a, b in chain.from_iterable(sides)
        if a != b
    )


def test_a_file_name_stays_text(open_page, drawing):
    name = '</title><script>console.log(1)</script><img src="x">$data &amp; é.png'
    driver = open_page(drawing, name=name)
    assert driver.page.locator("#name").text_content() == name
    assert driver.page.title().startswith(name)


@pytest.mark.parametrize(
    ("options", "no_tangents", "no_contours"),
    [
        ({}, "nothing to link", "at least two tangents"),
        ({"edge_map": True}, "nothing to link", "at least two tangents"),
        ({"method": "objects"}, "the 0 that its outlines use", "no chain of tangents closes"),
    ],
    ids=["paper", "edge map", "objects"],
)
@pytest.mark.parametrize("rows", [[[7]], [[9] * 20] * 20])
def test_blank_images(open_page, rows, options, no_tangents, no_contours):
    driver = open_page(find_contours(rows, **options))
    for title in driver.step_titles:
        driver.open_step(title).click_image(0, 0)
        driver.read_canvas()
    assert driver.open_step("Contours").read_values()["count"] == "0"
    assert no_contours in driver.section.inner_text()
    assert no_tangents in driver.open_step("Tangents").section.inner_text()


def find_single_edge():
    return find_contours([[0] * 10 + [200] * 10] * 20)


def close_collinear_segments():
    return close_segments([(x, 5, x + 10, 5) for x in (5, 17, 29)], parameters=Parameters(m=1))


@pytest.mark.parametrize(
    ("find", "explanation"),
    [
        (find_single_edge, "at least two tangents"),
        (close_collinear_segments, "no chain of tangents closes"),
    ],
)
def test_images_without_contours(open_page, find, explanation):
    driver = open_page(find())
    for title in driver.step_titles:
        driver.open_step(title).click_image(0, 0)
        driver.read_canvas()
    assert driver.open_step("Contours").read_values()["count"] == "0"
    assert explanation in driver.section.inner_text()


def test_the_objects_method_explains_the_missing_search(open_page):
    driver = open_page(find_contours(IMAGES / "shapes.pgm", method="objects"))
    assert not {"Links", "Graph", "Cycles"} & set(driver.step_titles)
    assert "no single graph or search" in driver.section.inner_text()


def test_the_objects_method_does_not_cite_the_paper(open_page, objects):
    driver = open_page(objects)
    for title in driver.step_titles:
        text = driver.open_step(title).section.inner_text()
        assert not re.search(r"Elder|[Tt]he paper|sections? \d|Figs?\.", text)


@pytest.mark.parametrize(
    ("step", "terms"),
    [
        ("cycles", {"frontier", "settled", "rotation index"}),
        ("contours", {"salience", "seen", "near-copy"}),
    ],
)
def test_terms_are_defined(open_page, drawing, step, terms):
    definitions = open_page(drawing, f"#step={step}").section.locator("dfn:visible")
    assert terms <= {term.lower() for term in definitions.all_text_contents()}


def test_near_copies_are_marked(open_page, photograph):
    first_copy = [contour.near_copy for contour in photograph.contours].index(True) + 1
    for rank in (1, first_copy):
        for row in open_page(photograph, f"#step=contours&rank={rank}").read_table("ranking"):
            contour = photograph.contours[int(parse_numbers(row[0])[0]) - 1]
            assert ("near-copy" in row[0]) == contour.near_copy


def test_each_step_lists_its_parameters_and_the_command(open_page):
    parameters = Parameters(m=3, epsilon=1.5, unit_rotation=False)
    driver = open_page(find_contours(IMAGES / "shapes.pgm", parameters), name="my shapes.pgm")
    listed = {title: driver.open_step(title).read_parameters() for title in driver.step_titles}
    assert listed["Graph"] == {"m": "3"}
    assert listed["Tangents"]["epsilon"] == "1.5"
    assert listed["Edges"]["noise"] == "auto"
    assert listed["Cycles"]["unit_rotation"] == "false"
    names = [name for step in listed.values() for name in step]
    assert names == ["method", "edge_map", *asdict(parameters)]
    driver.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    driver.page.locator("summary").click()
    driver.press_button("Copy")
    driver.page.get_by_role("button", name="Copied").wait_for()
    assert driver.page.evaluate("navigator.clipboard.readText()") == (
        "contour-closure 'my shapes.pgm' --set epsilon=1.5 --set m=3 --set unit_rotation=false"
        " -o walk.html"
    )


def test_a_result_without_its_stages_names_the_option(open_page, drawing):
    ((_, result, _),) = find_many(IMAGES / "shapes.pgm")
    driver = open_page(result)
    assert driver.step_titles == ["Image", "Tangents", "Contours", "Regions"]
    assert "stages=True" in driver.section.inner_text()
    assert "stages=True" not in open_page(drawing).section.inner_text()
    visit_every_step(driver)
    driver.open_step("Contours").select_index(1)
    assert matches_numbers(driver.read_values()["area"], result.contours[0].area)


def test_an_edge_map_explains_the_missing_edges_step(open_page):
    driver = open_page(find_contours(IMAGES / "shapes.pgm", edge_map=True))
    assert driver.step_titles == [step for step in STEPS if step != "Edges"]
    assert "no Edges step" in driver.open_step("Tangents").section.inner_text()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "objects"},
        {"edge_map": True},
        {"parameters": Parameters(m=1, unit_rotation=False)},
        {"parameters": Parameters(budget=3)},
    ],
    ids=["objects", "edge map", "any rotation", "small budget"],
)
def test_other_kinds_of_result(open_page, options):
    driver = open_page(find_contours(IMAGES / "shapes.pgm", **options))
    visit_every_step(driver)
    if driver.result.contours:
        driver.open_step("Contours").select_index(1)
        assert matches_numbers(driver.read_values()["area"], driver.result.contours[0].area)
        driver.read_canvas()


def test_omitted_links_are_reported(open_page, photograph, monkeypatch):
    monkeypatch.setattr(links, "MAX_LINKS", 600)
    last = len(photograph.tangents) - 1
    driver = open_page(photograph, f"#step=graph&tangent={last}", name="large")
    assert driver.read_values()["includedTangentCount"] == "50"
    assert driver.read_values()["searchOption"] == f"--search {last}"
    driver.read_canvas()
    assert driver.open_step("Links").read_values()["searchOption"] == f"--search {last}"
    driver.read_canvas()
    named = open_page(photograph, f"#step=graph&tangent={last}", name="large", searches=[last])
    assert len(named.read_table("ahead")) == 6


def test_the_hint_states_the_working_directory_and_a_valid_serve_command(open_page, drawing):
    driver = open_page(drawing, name="shapes.pgm")
    hint = " ".join(driver.page.locator("#parameter-details .hint").last.text_content().split())
    assert "in the image's directory" in hint
    substitution = re.search(r"replace (-o \S+) with (--serve)", hint)
    assert substitution
    command = driver.command.replace(*substitution.groups())
    assert parse_options(shlex.split(command)[1:], Terminal()).serve
