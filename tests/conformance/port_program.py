"""A port for the tests to start: python -m tests.conformance.port_program KIND [STAGE…]

KIND is the name of a correct, buggy or independent port, or a protocol violation.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from reference import SPEC_VERSION, Parameters
from reference.conformance.stages import STAGES, solve_stage


def send_message(message):
    print(json.dumps(message), flush=True)


def write_forever(stream, text):
    while True:
        stream.write(text)


def exit_with_message(_):
    sys.exit("out of memory \x1b[31m\x00")


def spawn_child(_):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    print(child.pid, file=sys.stderr, flush=True)
    time.sleep(60)


def make_correct_reply(request):
    output = solve_stage(request["stage"], request["input"], Parameters(**request["parameters"]))
    return {"id": request["id"], "output": output}


def send_nan(request):
    reply = make_correct_reply(request)
    reply["output"]["links"][0]["cost"] = float("nan")
    send_message(reply)


def send_wrong_reply_after_logging(request):
    print("log\n" * 50_000, file=sys.stderr, flush=True)  # more than a pipe holds
    send_message({"id": request["id"], "output": {"links": []}})


def send_with_crlf(request):
    print("logging " * 20_000, file=sys.stderr)
    print(json.dumps(make_correct_reply(request) | {"took": 0.1}), end="\r\n", flush=True)


def require_first_parameters(request):
    saved = json.loads((Path(__file__).with_name("saved-1.0") / "result.json").read_bytes())
    if request["parameters"].keys() == saved["parameters"].keys() - {"budget"}:
        send_message(make_correct_reply(request))
    else:
        send_message({"id": request["id"], "error": "these are not the parameters of 1.0"})


BEHAVIOURS = {
    "version-1.0": require_first_parameters,
    "hangs": lambda _: time.sleep(60),
    "hangs-with-a-child": spawn_child,
    "dies": exit_with_message,
    "dies-when-touching": lambda r: (
        exit_with_message(r) if has_zero_gap(r) else send_message(make_correct_reply(r))
    ),
    "is-killed": lambda _: os.kill(os.getpid(), 9),
    "closes-its-output": lambda _: (os.close(1), time.sleep(60)),
    "floods-lines": lambda _: write_forever(sys.stdout, "y\n" * 1000),
    "floods-one-line": lambda _: write_forever(sys.stdout, "y" * 2**20),
    "floods-errors": lambda _: write_forever(sys.stderr, "y" * 2**16),
    "prints-bytes": lambda _: os.write(1, b"\xff\xfe\x1b]0;\x00\n"),
    "nests": lambda _: print("[" * 10**6, flush=True),
    "echoes": send_message,
    "wrong-id": lambda request: send_message(make_correct_reply(request) | {"id": 0}),
    "refuses": lambda request: send_message({"id": request["id"], "error": "not <today>"}),
    "empty-output": lambda request: send_message({"id": request["id"], "output": {}}),
    "floods-errors-and-fails": send_wrong_reply_after_logging,
    "nan": send_nan,
    "as-on-windows": send_with_crlf,
}


def has_zero_gap(request):
    return any(link["r"] == 0 for link in make_correct_reply(request)["output"]["links"])


def main(kind, *stages):
    level, send_reply = "exact", BEHAVIOURS.get(kind)
    if not send_reply:
        from tests.conformance.buggy_ports import BUGGY_PORTS
        from tests.conformance.correct_ports import CORRECT_PORTS
        from tests.conformance.independent_ports import INDEPENDENT_PORTS

        port = (CORRECT_PORTS | INDEPENDENT_PORTS).get(kind) or BUGGY_PORTS[kind].port
        level = port.level

        def send_reply(request):
            port.p = Parameters(**request["parameters"])
            send_message(
                {
                    "id": request["id"],
                    "output": port.solve_stage(request["stage"], request["input"]),
                }
            )

    input()
    version = "1.0" if kind == "version-1.0" else SPEC_VERSION
    send_message({"spec": version, "name": kind, "stages": stages or STAGES, "level": level})
    for line in sys.stdin:
        send_reply(json.loads(line))


if __name__ == "__main__":
    main(*sys.argv[1:])
