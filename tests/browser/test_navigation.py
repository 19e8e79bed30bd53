"""The history, the URL, the focus, and the selection across steps."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import get_midpoint, matches_numbers


def test_back_and_forward_change_the_step(open_page, drawing):
    driver = open_page(drawing).open_step("Graph")
    driver.select_index(5)
    driver.press_button("Zoom in")
    values = driver.read_values()
    driver.open_step("Contours")
    driver.page.go_back()
    expect(driver.section).to_have_id("graph")
    assert (driver.selected_index, driver.read_values()) == ("5", values)
    assert "view=" in driver.page.url
    driver.page.go_back()
    expect(driver.section).to_have_id("image")
    driver.page.go_forward()
    driver.page.go_forward()
    expect(driver.section).to_have_id("contours")


def test_the_url_stores_every_selection_and_slider(open_page, drawing):
    driver = open_page(drawing)
    driver.click_image(40, 30)
    edge = drawing.edges[20]
    driver.open_step("Edges").click_image(edge.x, edge.y)
    driver.open_step("Tangents").section.get_by_role("slider").fill("9")
    driver.click_image(*get_midpoint(drawing.tangents[5]))
    driver.open_step("Contours").section.get_by_role("slider").fill("3")
    titles = ("Image", "Edges", "Tangents", "Contours")
    expected = [driver.open_step(title).read_values() for title in titles]
    assert {"pixel", "position", "length"} <= {name for values in expected for name in values}
    driver.wait_for_url("#step=contours")
    driver.reload()
    assert [driver.open_step(title).read_values() for title in titles] == expected


def test_the_url_stores_the_view(open_page, drawing):
    driver = open_page(drawing)
    position = driver.to_screen(40, 30)
    driver.page.mouse.move(*position)
    driver.page.mouse.wheel(0, -120)
    driver.wait_for_url("view=")
    driver.reload()
    driver.click_image(120, 30)
    assert matches_numbers(driver.read_values()["pixel"], 40 + 80 / 2**0.4, 30)


def test_cycles_keeps_the_selected_tangent(open_page, photograph):
    driver = open_page(photograph, "#step=graph&tangent=200").open_step("Cycles")
    assert driver.selected_index == "200"
    assert "not recorded" in driver.section.inner_text()
    assert driver.read_values()["searchOption"] == "--search 200"


def test_the_default_selection_has_a_search_to_play(open_page, result):
    driver = open_page(result).open_step("Links")
    tangent = driver.selected_index
    driver.open_step("Graph").open_step("Cycles")
    assert driver.selected_index == tangent
    driver.press_button("Next closure")
    assert driver.read_values()["description"].startswith("The path closes")


@pytest.mark.parametrize(("step", "name"), [("tangents", "tangent"), ("contours", "rank")])
def test_an_index_out_of_range_is_rejected(open_page, drawing, step, name):
    driver = open_page(drawing, f"#step={step}&{name}=2")
    values = driver.read_values()
    driver.index_input.select_text()
    driver.page.keyboard.type("99")
    assert driver.read_values() == values
    expect(driver.section.get_by_role("alert")).to_contain_text(" 99: enter ")
    driver.page.keyboard.press("Backspace")
    driver.page.keyboard.press("Backspace")
    driver.page.keyboard.type("3")
    assert driver.read_values() != values
    assert "enter" not in driver.section.inner_text().split()


def test_a_change_of_step_keeps_the_focus_on_the_page(open_page, drawing):
    driver = open_page(drawing, "#step=graph&tangent=2")
    keyboard, heading = driver.page.keyboard, driver.section.locator("h2")
    driver.section.locator("td button").first.focus()
    keyboard.press("Enter")
    expect(heading).to_contain_text("Links")
    expect(heading).to_be_focused()
    next_button = driver.page.locator("#next")
    next_button.focus()
    while driver.step != driver.step_titles[-1].lower():
        expect(next_button).to_be_focused()
        keyboard.press("Enter")
    expect(heading).to_be_focused()
