"""Write docs/figures/ and the tutorial's image."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from docs.draw import paper, scenes, tutorial
from reference import find_contours

IMAGES = Path(__file__).parents[1] / "images"
FIGURES = Path(__file__).parents[1] / "figures"
PANEL_CONTOUR_COUNT = 60


def write_svg_figures() -> None:
    """Write shapes.pgm, and the figures of the tutorial and of the page on the paper."""
    scenes.draw_shapes().save(IMAGES / "shapes.pgm")
    shapes = find_contours(IMAGES / "shapes.pgm")
    figures = {
        "fig-1a": paper.draw_figure_1a(),
        "fig-1b": paper.draw_figure_1b(),
        "fig-2": paper.draw_figure_2(),
        "fig-3": paper.draw_figure_3(),
        "fig-4": paper.draw_figure_4(),
        "fig-5": paper.draw_figure_5(),
        "fig-6": paper.draw_panels(find_contours(IMAGES / "camera.pgm"), PANEL_CONTOUR_COUNT),
        "fig-8": paper.draw_panels(find_contours(IMAGES / "coffee.pgm"), PANEL_CONTOUR_COUNT),
        "tutorial-edges": tutorial.draw_edges(shapes),
        "tutorial-tangents": tutorial.draw_tangents(shapes),
        "tutorial-link": tutorial.draw_links(shapes),
        "tutorial-graph": tutorial.draw_graph(shapes),
        "tutorial-search": tutorial.draw_search(shapes),
        "tutorial-experiments": tutorial.draw_experiments(shapes),
    }
    for name, figure in figures.items():
        (FIGURES / f"{name}.svg").write_text(figure.render_svg(), encoding="utf-8")
    shapes.save(FIGURES / "tutorial-contours.svg", top=6)


def write_coins_overlay() -> None:
    """Write coins.png with the README's command, which has no options."""
    command = [sys.executable, "-m", "reference", IMAGES / "coins.pgm"]
    subprocess.run([*command, "-o", FIGURES / "coins.png"], check=True, stdout=subprocess.DEVNULL)


def write_walkthrough_screenshot() -> None:
    """Write walkthrough.png: the Links step for coins.pgm, as Chromium renders it."""
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        path = Path(directory, "walk.html")
        find_contours(IMAGES / "coins.pgm").save(path, name="coins.pgm")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(path.as_uri() + "#step=links")
        page.locator("section:visible").wait_for()
        page.evaluate("new Promise(requestAnimationFrame)")
        page.screenshot(path=FIGURES / "walkthrough.png")


if __name__ == "__main__":
    write_svg_figures()
    write_coins_overlay()
    write_walkthrough_screenshot()
