"""The HTTP server of live mode. tests/browser/test_live.py tests its page."""

import json
import signal
import sys
from contextlib import closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from reference import find_contours
from reference.walkthrough.session import MAX_UPLOAD_BYTES, MAX_UPLOAD_COUNT
from tests.commands import start_command, wait_for_exit
from tests.live_server import BlockingStages, start_server

SHAPES = Path(__file__).parents[1] / "docs" / "images" / "shapes.pgm"
SMALL_IMAGE = b"P5 30 20 255\n" + bytes(600)


@pytest.fixture(scope="module")
def server():
    with start_server(SHAPES) as server:
        yield server


@contextmanager
def open_request(server, route, body=None, headers=None):
    """Yield the response for `route`, which follows the token unless it starts with a slash."""
    path = route if route.startswith("/") else server.root_path + route
    with closing(HTTPConnection(*server.server_address, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        with connection.getresponse() as response:
            yield response


def get_status(server, route, body=None, headers=None):
    with open_request(server, route, body, headers) as response:
        return response.status


def send_post(server, route, body):
    with open_request(server, route, body) as response:
        return json.loads(response.read().splitlines()[-1])


def encode_run(overrides, searches=()):
    return json.dumps({"overrides": overrides, "searches": searches}).encode()


def test_the_page_is_served_on_loopback(server):
    host, port = server.server_address
    assert host == "127.0.0.1"
    assert get_status(server, "") == HTTPStatus.OK
    assert get_status(server, "", headers={"Host": f"localhost:{port}"}) == HTTPStatus.OK


@pytest.mark.parametrize("body", [None, b""], ids=["GET", "POST"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_foreign_headers_are_refused(server, headers, body):
    route = "" if body is None else "run"
    assert get_status(server, route, body, headers) == HTTPStatus.FORBIDDEN


@pytest.mark.parametrize("route", ["/", "/run", "page.html", "shapes.pgm", "../README.md", "run"])
def test_other_paths_are_not_found(server, route):
    assert get_status(server, route) == HTTPStatus.NOT_FOUND


@pytest.mark.parametrize(
    ("length", "status"),
    [
        (MAX_UPLOAD_BYTES + 1, HTTPStatus.CONTENT_TOO_LARGE),
        (-1, HTTPStatus.LENGTH_REQUIRED),
        ("many", HTTPStatus.LENGTH_REQUIRED),
    ],
)
def test_an_invalid_length_is_refused_before_the_body_is_read(server, length, status):
    assert get_status(server, "image", b"", {"Content-Length": str(length)}) == status


def test_uploads_have_the_usual_pixel_limit(server):
    reply = send_post(server, "image?name=huge.pgm", b"P5 20000 20000 255\n" + bytes(100))
    assert reply["error"].startswith("huge.pgm: ")
    assert "limit" in reply["error"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "must be JSON"),
        (b"[]", "must be JSON"),
        (b"\xff", "must be JSON"),
        (encode_run({"m": "six"}), "m must be"),
        (encode_run({"m": [1]}), "m must be"),
        (encode_run({"epsilon": float("nan")}), "epsilon must be"),
        (encode_run({"frame": 1}), "no parameter 'frame'"),
        (encode_run({"method": ["paper"]}), "method must be"),
        (encode_run({"edge_map": "yes"}), "edge_map must be"),
        (encode_run({"image": str(SHAPES)}), "no longer in memory"),
        (encode_run({}, [10**6]), "no tangent 1000000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_request_gets_a_message(server, body, message):
    assert message in send_post(server, "run", body)["error"]
    assert "tables" in send_post(server, "run", encode_run({}))


def test_only_the_latest_uploads_are_kept(server):
    images = [send_post(server, "image", SMALL_IMAGE) for _ in range(MAX_UPLOAD_COUNT + 1)]
    replies = [send_post(server, "run", encode_run(image)) for image in images]
    assert ["error" in reply for reply in replies] == [True] + [False] * MAX_UPLOAD_COUNT


def test_closing_the_connection_cancels_the_run(capsys):
    stages = BlockingStages()
    with start_server(SHAPES, stages) as server:
        with open_request(server, "run", encode_run({"scales": 2})) as response:
            assert json.loads(response.readline()) == {"stage": "edges", "percent": 50}
        assert stages.cancelled.wait(20)
        assert "tables" in send_post(server, "run", encode_run({"m": 3}))
    assert capsys.readouterr().err == ""


def test_options_apply_only_to_their_image_and_method():
    calls = []

    def run_stages(source, parameters, *, progress, **options):
        calls.append((options.get("white"), options.get("working_size")))
        return find_contours(source, parameters, **options)

    with start_server(SHAPES, run_stages, method="objects", working_size=64, white=250) as server:
        for overrides in ({}, {"method": "paper"}, send_post(server, "image", SMALL_IMAGE)):
            assert "tables" in send_post(server, "run", encode_run(overrides))
    assert calls == [(250, 64), (250, None), (None, None)]


def test_switching_the_method_drops_the_parameters_that_it_ignores(server):
    overrides = send_post(server, "image", SMALL_IMAGE) | {"m": 3, "method": "objects"}
    assert "tables" in send_post(server, "run", encode_run(overrides))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_command_serves_until_an_interrupt_during_a_run():
    with start_command(SHAPES, "--serve", "--quiet") as process:
        try:
            url = urlsplit(process.stdout.readline().decode().strip())
            server = SimpleNamespace(server_address=(url.hostname, url.port), root_path=url.path)
            assert get_status(server, "") == HTTPStatus.OK
            with open_request(server, "run", encode_run({"m": 100, "noise": 0.5})) as response:
                assert "stage" in json.loads(response.readline())
                process.send_signal(signal.SIGINT)
                assert wait_for_exit(process) == (0, "", "")
        finally:
            process.kill()
