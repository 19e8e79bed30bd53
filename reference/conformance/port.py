"""The client side of the protocol. Every request returns or raises within its timeout."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from reference.conformance.cases import Case
from reference.conformance.messages import (
    Json,
    check_size,
    decode_message,
    encode_message,
    format_excerpt,
)
from reference.conformance.process import EXIT_TIMEOUT_SECONDS, PortProcess
from reference.conformance.records import encode_parameters
from reference.conformance.schema import load_schema, normalize_value
from reference.conformance.versions import list_newer_parameters
from reference.errors import InputError
from reference.version import SPEC_VERSION


class PortFailureError(Exception):
    """The port exited, or violated the protocol."""

    stderr = ""
    """The tail of its standard error."""


class PortTimeoutError(PortFailureError):
    """The port did not reply within the timeout."""


class Handshake(NamedTuple):
    """A port's reply to the first message (PROTO-2)."""

    spec: str
    stages: Sequence[str]
    level: str = "exact"
    name: str = "the port"


class Port:
    """A command that implements the protocol. It is restarted after each PortFailureError."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self._process: PortProcess | None = None
        self._request_id = 0
        self._omitted_parameters: Sequence[str] = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.stop(EXIT_TIMEOUT_SECONDS)

    def start_session(self) -> Handshake:
        """Start the command and return its handshake.

        Raise OSError if it cannot be executed, and PortFailureError if the handshake is invalid.
        """
        self._process = PortProcess(self.command)
        hello = encode_message({"spec": SPEC_VERSION})
        handshake = Handshake(**self._send_message(hello, "greeting", self.timeout))
        try:
            self._omitted_parameters = list_newer_parameters(handshake.spec)
        except InputError as error:
            raise self._kill_process(PortFailureError(str(error))) from None
        return handshake

    def send_request(self, case: Case) -> Json:
        """Return the reply to `case`, which has either `output` or `error`.

        Raise PortFailureError if there is no valid reply, and InputError if the case exceeds
        PROTO-6.
        """
        self._request_id += 1
        parameters = encode_parameters(case.parameters)
        for name in self._omitted_parameters:
            del parameters[name]
        request = {"id": self._request_id, "stage": case.stage, "input": case.input}
        line = encode_message(request | {"parameters": parameters})
        try:
            check_size(line)
            check_size(encode_message(case.expected))
        except InputError as error:
            raise InputError(f"{case.name} needs a message {error}") from None
        if not self._process:
            self.start_session()
        reply = self._send_message(line, "reply", max(self.timeout, case.timeout or 0))
        if reply["id"] != self._request_id:
            reason = f"replied with id {format_excerpt(reply['id'])} to request {self._request_id}"
            raise self._kill_process(PortFailureError(reason))
        if ("output" in reply) == ("error" in reply):
            raise self._kill_process(PortFailureError("must reply with either `output` or `error`"))
        return reply

    def read_stderr_tail(self) -> str:
        """Return the tail of what the port has written to standard error since the last request."""
        return self._process.read_recent_stderr() if self._process else ""

    def _send_message(self, message: bytes, reply_kind: str, timeout: float) -> Json:
        assert self._process
        line = self._process.send_line(message, timeout)
        if line is None:
            reason = f"sent no {reply_kind} in {timeout:g} s (does it flush after each line?)"
            raise self._kill_process(PortTimeoutError(reason))
        if not line:
            reason = f"{self._process.describe_exit()} before its {reply_kind}"
            raise self._kill_process(PortFailureError(reason))
        try:
            return normalize_value(decode_message(line), load_schema("protocol", reply_kind))
        except InputError as error:
            prefix = format_excerpt(line[:80].decode(errors="replace").rstrip())
            reason = f"sent {prefix} as its {reply_kind}: {error}"
            raise self._kill_process(PortFailureError(reason)) from None

    def _kill_process(self, error: PortFailureError) -> PortFailureError:
        """Kill the process, and return `error` with the tail of its standard error attached."""
        assert self._process
        self._process.stop(0)
        error.stderr, self._process = self._process.stderr.decode(errors="replace"), None
        return error
