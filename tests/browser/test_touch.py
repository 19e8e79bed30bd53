"""The page on a phone: touch gestures, and controls that are visible and large enough."""

import pytest

from tests.browser.driver import PHONE, get_midpoint, matches_numbers

MIN_TARGET_SIZE = 44


def send_gesture(driver, start_points, end_points):
    """Put a finger on each image point of `start_points`, and move it to its end point."""
    session = driver.page.context.new_cdp_session(driver.page)
    for kind, points in [("Start", start_points), ("Move", end_points), ("End", [])]:
        touches = [dict(zip("xy", driver.to_screen(*point), strict=True)) for point in points]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def test_pinch_zooms(open_page, drawing):
    driver = open_page(drawing, size=PHONE, touch=True)
    send_gesture(driver, [(80, 90), (120, 90)], [(60, 90), (140, 90)])
    assert "pixel" not in driver.read_values()
    driver.page.touchscreen.tap(*driver.to_screen(160, 90))
    assert matches_numbers(driver.read_values()["pixel"], 130, 90)


def test_drag_pans(open_page, drawing):
    driver = open_page(drawing, size=PHONE, touch=True)
    send_gesture(driver, [(40, 30)], [(80, 70)])
    assert "pixel" not in driver.read_values()
    driver.page.touchscreen.tap(*driver.to_screen(80, 70))
    assert matches_numbers(driver.read_values()["pixel"], 40, 30)


def test_tap_selects_a_tangent_and_changes_the_step(open_page, drawing):
    driver = open_page(drawing, "#step=tangents", size=PHONE, touch=True)
    driver.page.touchscreen.tap(*driver.to_screen(*get_midpoint(drawing.tangents[1])))
    driver.page.locator("#next").tap()
    assert (driver.step, driver.selected_index) == ("links", "1")


@pytest.mark.parametrize("size", [PHONE, PHONE[::-1]], ids=["portrait", "landscape"])
def test_controls_are_large_and_next_needs_no_scrolling(open_page, drawing, size):
    driver = open_page(drawing, "#tangent=7&rank=1", size=size, touch=True)
    controls = driver.page.locator(":is(button, input, select, summary):visible")
    for title in driver.step_titles:
        driver.open_step(title)
        boxes = controls.evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        assert min(min(box["width"], box["height"]) for box in boxes) >= MIN_TARGET_SIZE, title
        for button in driver.page.locator("footer button:visible").all():
            box = button.bounding_box()
            assert box["y"] + box["height"] <= size[1]
