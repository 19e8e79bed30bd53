"""Fixtures: headless Chromium, results, and the pages that show them."""

import shutil
from functools import cache
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from reference import find_contours
from reference.output import save
from tests.browser.driver import LAPTOP, Driver

IMAGES = Path(__file__).parents[2] / "docs" / "images"


@pytest.fixture(scope="session")
def browser():
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # the fastest first
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        pytest.fail("these tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def drawing():
    return find_contours(IMAGES / "shapes.pgm")


@pytest.fixture(scope="session")
def photograph():
    with Image.open(IMAGES / "chelsea.pgm") as image:
        return find_contours(image.crop((0, 0, 400, 300)))


@pytest.fixture(scope="session")
def objects():
    with Image.open(IMAGES / "coins.pgm") as image:
        return find_contours(image.crop((0, 160, 240, 303)), method="objects")


@pytest.fixture(scope="session", params=["drawing", "photograph"])
def result(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def save_page(tmp_path_factory):
    """Return a function that writes a result's walkthrough once, and returns its path."""
    pages = {}

    def save_page(result, **options):
        key = id(result), repr(options)
        if key not in pages:
            pages[key] = result, tmp_path_factory.mktemp("page") / "walk.html"
            save(result, pages[key][1], **options)
        return pages[key][1]

    return save_page


@pytest.fixture(scope="session")
def get_tab(browser):
    """Return a function that returns the tab for mouse or touch input. Tabs are slow to create."""
    return cache(lambda touch: browser.new_page(has_touch=touch))


@pytest.fixture
def open_url(get_tab):
    """Return a function that opens a URL. A log message or a foreign request fails the test."""
    problems, allowed_prefixes = [], ["data:"]

    def check_request(request):
        if not request.url.startswith(tuple(allowed_prefixes)):
            problems.append(request.url)

    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(error.stack),
        "request": check_request,
    }
    pages = set()

    def open_url(url, result, fragment="", *, size=LAPTOP, touch=False):
        page = get_tab(touch)
        if page in pages:
            page.goto("about:blank")  # a change of the fragment alone would not load the page again
        else:
            pages.add(page)
            for event, listener in listeners.items():
                page.on(event, listener)
        allowed_prefixes.append(url)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(url + fragment)
        return Driver(page, result)

    open_url.problems = problems
    yield open_url
    for page in pages:
        page.goto("about:blank")
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    assert problems == []


@pytest.fixture
def open_page(open_url, save_page):
    """Return a function that opens the offline page of a result."""

    def open_page(result, fragment="", *, size=LAPTOP, touch=False, **options):
        url = save_page(result, **options).as_uri()
        return open_url(url, result, fragment, size=size, touch=touch)

    return open_page
