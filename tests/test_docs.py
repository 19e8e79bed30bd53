"""The manual's examples run and print what it shows, its links resolve, and it covers the API.

A page's `>>>` blocks run as one doctest, and its other Python blocks as one script. Commands that
read a bundled image run on downscaled copies, as the manual does not show their output.
"""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from PIL import Image

import reference
from tests.commands import ROOT

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("README.md"), *DOCS.rglob("*.md")])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|\| )(?:contour-closure|python -m reference) ")


def read_page(page):
    return page.read_text(encoding="utf-8")


def list_blocks(page, *languages):
    return [code for language, code in FENCE.findall(read_page(page)) if language in languages]


def list_sessions(page):
    return [code for code in list_blocks(page, "python", "pycon") if code.startswith(">>>")]


def list_scripts(page):
    return [code for code in list_blocks(page, "python") if not code.startswith(">>>")]


def list_commands(page):
    lines = "".join(list_blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if COMMAND.search(line) and "docs/images" in line]


def parametrize_pages(list_items):
    pages = [page for page in PAGES if list_items(page)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture
def image_directory(tmp_path, monkeypatch):
    """Change to a temporary directory with a copy of docs/images, and return the copy."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(DOCS / "images", tmp_path / "docs" / "images")


def run_command(*command):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHON": sys.executable}
    process = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert process.returncode == 0, process.stderr


@parametrize_pages(list_sessions)
def test_sessions_print_the_documented_output(page, image_directory):
    test = doctest.DocTestParser().get_doctest(
        "\n".join(list_sessions(page)), {}, page.name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(verbose=False).run(test)
    assert attempted
    assert not failed


@parametrize_pages(list_scripts)
def test_scripts_succeed(page, image_directory):
    Path("example.py").write_text("\n".join(list_scripts(page)), encoding="utf-8")
    run_command(sys.executable, "example.py")


@parametrize_pages(list_commands)
def test_commands_succeed(page, image_directory):
    for path in image_directory.glob("*.pgm"):
        with Image.open(path) as image:
            small = image.reduce(1 + image.width // 201 * 2)
        small.save(path)
    aliases = 'python() { "$PYTHON" "$@"; }; contour-closure() { python -m reference "$@"; }'
    run_command("bash", "-e", "-o", "pipefail", "-c", "\n".join([aliases, *list_commands(page)]))


def list_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", FENCE.sub("", read_page(page)))
    return [target for target in targets if not re.match(r"\w+:", target)]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read_page(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@parametrize_pages(list_links)
def test_links_resolve(page):
    for link in list_links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in list_anchors(target), link


def get_code_words(page):
    """Return the identifiers in the inline code of `page`."""
    spans = re.findall("`(.+?)`", FENCE.sub("", read_page(page)))
    return set(re.findall(r"\w+", " ".join(spans)))


def test_the_api_page_has_every_public_name():
    members = {f.name for kind in (reference.Result, reference.Contour) for f in fields(kind)}
    assert {*reference.__all__, *members} - get_code_words(DOCS / "api.md") == set()


@pytest.mark.parametrize(
    "function",
    [reference.find_contours, reference.close_segments, reference.find_many, reference.Result.save],
)
def test_the_api_page_has_every_argument(function):
    arguments = set(inspect.signature(function).parameters) - {"self"}
    assert arguments - get_code_words(DOCS / "api.md") == set()


def test_the_api_page_has_every_parameter_with_its_default():
    listed = dict(
        re.findall(r"^\| `(\w+)` \| `(\S+)` \|", read_page(DOCS / "api.md"), re.MULTILINE)
    )
    assert listed == {f.name: repr(f.default) for f in fields(reference.Parameters)}


def test_the_code_map_has_every_module():
    package = ROOT / "reference"
    modules = {path.name for path in package.glob("[!_]*.py")}
    subpackages = {f"{path.parent.name}/" for path in package.glob("*/__init__.py")}
    assert modules | subpackages <= set(re.findall("`(.+?)`", read_page(DOCS / "code-map.md")))
