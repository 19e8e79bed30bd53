"""Live mode: parameter changes, uploads, errors and saving, against a real server."""

from contextlib import ExitStack

import pytest
from PIL import Image
from playwright.sync_api import expect

from reference import Parameters, find_contours
from tests.browser.conftest import IMAGES
from tests.browser.driver import LAPTOP, PHONE, get_midpoint, matches_numbers, matches_significant
from tests.live_server import BlockingStages, start_server

SHAPES = IMAGES / "shapes.pgm"


@pytest.fixture
def open_live(open_url, drawing):
    with ExitStack() as stack:

        def open_live(fragment="", run_stages=find_contours, *, size=LAPTOP):
            server = stack.enter_context(start_server(SHAPES, run_stages))
            return open_url(server.url, drawing, fragment, size=size)

        yield open_live


def test_a_parameter_change_reruns_the_stages_and_shows_the_difference(open_live, drawing):
    driver = open_live("#step=graph&tangent=5&view=80,60,40")
    canvas = driver.read_canvas()
    driver.set_parameter("m", 3)
    count = len(drawing.tangents)
    driver.wait_for_status(f"m 6 → 3: links {12 * count} → {6 * count}")
    assert len(driver.read_table("ahead")) == 3
    expect(driver.section.locator("[data-show=count]")).to_have_attribute(
        "data-previous", str(12 * count)
    )
    assert driver.read_canvas() != canvas
    driver.wait_for_url("#step=graph&tangent=5&view=80,60,40&set.m=3")
    expect(driver.get_control("m")).to_be_focused()
    assert driver.command == "contour-closure shapes.pgm --set m=3 -o walk.html"
    driver.reload()
    driver.wait_for_status("m 6 → 3")
    assert len(driver.read_table("ahead")) == 3
    driver.press_button("Reset")
    driver.wait_for_status("m 3 → 6")
    assert driver.read_canvas() == canvas


def test_back_keeps_the_parameters(open_live):
    driver = open_live("#step=edges").open_step("Graph")
    driver.get_control("m slider").press("End")
    driver.wait_for_status("m 6 → 100")
    driver.page.go_back()
    driver.wait_for_url("#step=edges&set.m=100")


def test_the_selection_follows_a_tangent_whose_index_changes(open_live, drawing):
    changed = find_contours(SHAPES, Parameters(epsilon=2))
    indices = {get_midpoint(tangent): index for index, tangent in enumerate(changed.tangents)}
    old_index, new_index = next(
        (index, indices[get_midpoint(tangent)])
        for index, tangent in enumerate(drawing.tangents)
        if indices.get(get_midpoint(tangent), index) != index
    )
    driver = open_live(f"#step=tangents&tangent={old_index}")
    driver.set_parameter("epsilon", 2)
    driver.wait_for_status(f"tangents {len(drawing.tangents)} → {len(changed.tangents)}")
    assert driver.selected_index == str(new_index)
    expect(driver.page.locator("#legend")).to_contain_text("previous run only")


def test_changing_one_prior_rescales_the_others(open_live):
    driver = open_live("#step=links&tangent=2")
    driver.set_parameter("p_curvature", 0.5)
    driver.wait_for_status("p_interruption 0.05 → 0.25, p_corner 0.05 → 0.25")
    result = find_contours(SHAPES, Parameters(p_curvature=0.5, p_interruption=0.25, p_corner=0.25))
    target = result.graph.links[4][0].target
    assert matches_significant(driver.read_values()["cost"], result.posterior(4, target).cost)


def test_an_invalid_value_is_reported_and_the_page_keeps_working(open_live):
    driver = open_live("#step=graph")
    driver.set_parameter("m", 0)
    driver.wait_for_status("m must be ")
    expect(driver.get_control("m")).to_have_value("6")
    driver.set_parameter("m", 4)
    driver.wait_for_status("m 6 → 4")


def test_controls_remain_when_a_run_finds_nothing(open_live):
    driver = open_live("#step=edges&tangent=3&rank=1")
    driver.set_parameter("scales", 1)
    driver.set_parameter("noise", 255)
    driver.wait_for_status("noise auto → 255")
    assert driver.read_values()["count"] == "0"
    for title in driver.step_titles:
        driver.open_step(title).read_canvas()
    driver.open_step("Edges").set_parameter("noise", "")
    driver.wait_for_status("noise 255 → auto")


def test_a_newer_request_supersedes_a_slow_one(open_live):
    stages = BlockingStages()
    driver = open_live("#step=edges", stages)
    driver.set_parameter("scales", 2)
    driver.wait_for_status("Running: edges, 50%")
    driver.set_parameter("scales", 3)
    driver.wait_for_status("scales 4 → 3")
    assert stages.cancelled.wait(20)


def test_any_search_is_recorded_on_demand(open_live, open_page, drawing):
    assert "not recorded" in open_page(drawing, "#step=cycles&tangent=30").section.inner_text()
    driver = open_live("#step=cycles&tangent=30")
    expect(driver.page.get_by_role("button", name="Play")).to_be_visible()
    assert driver.selected_index == "30"


def test_the_method_can_be_changed(open_live):
    driver = open_live(size=PHONE)
    driver.get_control("method").select_option("objects")
    driver.wait_for_status("method paper → objects")
    assert "Links" not in driver.step_titles
    driver.get_control("edge_map").check()
    driver.wait_for_status("edge_map false → true")
    assert "--method objects --edge-map" in driver.command


def test_dropping_an_image_and_an_invalid_file(open_live, tmp_path):
    def drop_file(name, content):
        script = """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }"""
        transfer = driver.page.evaluate_handle(script, [name, list(content)])
        driver.page.dispatch_event("canvas", "drop", {"dataTransfer": transfer})

    driver = open_live("#x=150&y=100&tangent=40")
    drop_file("<b>notes</b>.txt", b"not an image")
    driver.wait_for_status("<b>notes</b>.txt: ")
    drop_file("small.pgm", b"P5 30 20 255\n" + bytes(600))
    driver.wait_for_status("Showing small.pgm")
    assert matches_numbers(driver.read_values()["size"], 30, 20)
    assert driver.page.title().startswith("small.pgm")
    Image.new("RGB", (12, 34)).save(tmp_path / "chosen.png")
    with driver.page.expect_file_chooser() as chooser:
        driver.press_button("Open image…")
    chooser.value.set_files(tmp_path / "chosen.png")
    driver.wait_for_status("Showing chosen.png")
    driver.press_button("Reset")
    driver.wait_for_status("Showing shapes.pgm")


def test_the_saved_page_works_offline(open_live, open_url, drawing, tmp_path):
    driver = open_live("#step=graph&tangent=30")
    driver.set_parameter("m", 3)
    driver.wait_for_status("m 6 → 3")
    with driver.page.expect_download() as download:
        driver.press_button("Save page")
    assert download.value.suggested_filename == "shapes.html"
    download.value.save_as(tmp_path / "shapes.html")
    saved = open_url((tmp_path / "shapes.html").as_uri(), drawing, "#step=graph")
    assert saved.read_parameters() == {"m": "3"}
    assert "--search 30" in saved.command


def test_a_stopped_server_is_reported(open_url, drawing):
    with start_server(SHAPES) as server:
        driver = open_url(server.url, drawing, "#step=graph")
    driver.set_parameter("m", 3)
    driver.wait_for_status("The server does not answer")
    assert driver.open_step("Contours").step == "contours"
    assert "ERR_CONNECTION_REFUSED" in open_url.problems.pop()
