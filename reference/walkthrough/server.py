"""The HTTP server of live mode. It listens on loopback only, and serves no file.

Every path starts with a random token, so that other users of the machine cannot read the image.

    GET  /TOKEN/        the live page
    POST /TOKEN/run     {"overrides", "searches"} → the data of the page
    POST /TOKEN/page    the same → the offline page
    POST /TOKEN/image   an image file, with ?name= → its identifier

A reply to a POST is JSON Lines: progress messages, and then the result or {"error": message}. The
page supersedes a request by closing its connection. The next progress message then fails to send,
which ends that run.
"""

import json
import secrets
import sys
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import override
from urllib.parse import parse_qs

from reference.errors import InputError
from reference.walkthrough.columns import JsonObject
from reference.walkthrough.session import MAX_UPLOAD_BYTES, Session

HOST = "127.0.0.1"
MAX_JSON_BYTES = 2**16
PROGRESS_INTERVAL_SECONDS = 0.05


class LiveServer(ThreadingTCPServer):
    """Serves `session` at `url`, on a free port, from `serve_forever` until it is closed."""

    daemon_threads = True  # an interrupt does not wait for a run

    def __init__(self, session: Session) -> None:
        super().__init__((HOST, 0), _RequestHandler)
        port = self.server_address[1]
        self.session = session
        self.allowed_hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self.root_path = f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://{HOST}:{port}{self.root_path}"

    @override
    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore closed connections, which are how the page cancels a request."""
        if not isinstance(sys.exception(), ConnectionError):
            sys.excepthook(*sys.exc_info())


class _RequestHandler(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 60  # seconds, for each read from and write to the socket
    disable_nagle_algorithm = True
    last_progress_time = 0.0

    def do_GET(self) -> None:
        if self._resolve_route({""}) is not None:
            self._send_headers(HTTPStatus.OK, "text/html")
            self.wfile.write(self.server.session.page.encode())

    def do_POST(self) -> None:
        route = self._resolve_route({"run", "page", "image"})
        if route is None:
            return
        body = self._read_body(MAX_UPLOAD_BYTES if route == "image" else MAX_JSON_BYTES)
        if body is None:
            return
        self._send_headers(HTTPStatus.OK, "application/jsonl")
        try:
            self._send_message(self._dispatch_request(route, body))
        except InputError as error:
            self._send_message({"error": str(error)})
        except MemoryError:
            self._send_message({"error": "out of memory"})
        except Exception as error:
            with suppress(ConnectionError):
                self._send_message({"error": f"internal error: {error!r}"})
            raise

    @override
    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: the page shows its own errors."""

    def _resolve_route(self, routes: set[str]) -> str | None:
        """Return the path after the token, or send an error and return None."""
        host, root_path = self.headers["Host"], self.server.root_path
        path = self.path.partition("?")[0]
        prefix, route = path[: len(root_path)], path[len(root_path) :]
        if host not in self.server.allowed_hosts:
            self._send_error(HTTPStatus.FORBIDDEN, "the Host header is not this server's")
        elif self.headers["Origin"] not in (None, f"http://{host}"):
            self._send_error(HTTPStatus.FORBIDDEN, "the Origin header is not this server's")
        elif not (secrets.compare_digest(prefix.encode(), root_path.encode()) and route in routes):
            self._send_error(
                HTTPStatus.NOT_FOUND, "not found; open the URL that the command printed"
            )
        else:
            return route
        return None

    def _read_body(self, max_bytes: int) -> bytes | None:
        """Return the body of the request, or send an error and return None."""
        try:
            length = int(self.headers.get("Content-Length", ""))
        except ValueError:
            length = -1
        if length < 0:
            self._send_error(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        elif length > max_bytes:
            self._send_error(HTTPStatus.CONTENT_TOO_LARGE, f"over the limit of {max_bytes:,} bytes")
        else:
            return self.rfile.read(length)
        return None

    def _dispatch_request(self, route: str, body: bytes) -> JsonObject:
        session = self.server.session
        if route == "image":
            name = parse_qs(self.path.partition("?")[2]).get("name", ["image"])[0]
            return {"image": session.add_image(name, body)}
        try:
            request = json.loads(body)
        except ValueError, RecursionError:
            request = None
        match request:
            case {"overrides": dict(overrides), "searches": list(searches)}:
                respond = session.build_payload if route == "run" else session.render_offline_page
                return respond(overrides, searches, self._send_progress)
        raise InputError(
            'the request must be JSON with an object "overrides" and a list "searches"'
        )

    def _send_progress(self, stage: str, done: int, total: int) -> None:
        """Send a progress message. Raises ConnectionError if the request was superseded."""
        if (now := time.monotonic()) - self.last_progress_time >= PROGRESS_INTERVAL_SECONDS:
            self.last_progress_time = now
            self._send_message({"stage": stage, "percent": 100 * done // max(total, 1)})

    def _send_error(self, status: HTTPStatus, message: str) -> None:
        self._send_headers(status, "application/json")
        self._send_message({"error": message})

    def _send_headers(self, status: HTTPStatus, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.end_headers()

    def _send_message(self, message: JsonObject) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")
