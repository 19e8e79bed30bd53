"""A smoke test of the offline page and of live mode in Firefox, driven through Marionette."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.conftest import IMAGES
from tests.browser.driver import matches_numbers
from tests.live_server import start_server

# Marionette leaves a socket unclosed for each attempt to connect while Firefox starts.
pytestmark = pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")

READ_CANVAS = """
    const resolve = arguments[0];
    requestAnimationFrame(() => resolve(document.querySelector("canvas").toDataURL()));
"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary:
        pytest.fail("these tests need firefox-esr or firefox on the PATH")
    workspace = str(tmp_path_factory.mktemp("firefox"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    client = Marionette(
        bin=binary,
        app="fxdesktop",
        port=port,
        headless=True,
        workspace=workspace,
        gecko_log=workspace,
    )
    client.start_session()
    client.timeout.implicit = 20
    yield client
    client.cleanup()


def find_element(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def test_every_step_draws_and_back_returns(firefox, save_page, drawing):
    firefox.navigate(save_page(drawing).as_uri())
    size = find_element(firefox, "#image:not([hidden]) [data-show=size]").text
    assert matches_numbers(size, drawing.width, drawing.height)
    tabs = firefox.find_elements(By.CSS_SELECTOR, "nav button")
    canvases = set()
    for tab in tabs:
        tab.click()
        canvases.add(firefox.execute_async_script(READ_CANVAS))
    assert len(canvases) == len(tabs)
    firefox.go_back()
    Wait(firefox, 20).until(lambda _: tabs[-2].get_attribute("aria-current") == "step")


def test_a_parameter_change_in_live_mode(firefox, drawing):
    with start_server(IMAGES / "shapes.pgm") as server:
        firefox.navigate(f"{server.url}#step=graph")
        find_element(firefox, "#parameter-m").send_keys(Keys.END, Keys.BACK_SPACE, "3", Keys.ENTER)
        count = find_element(firefox, "#graph [data-show=count][data-previous]")
        assert matches_numbers(count.text, 6 * len(drawing.tangents))
