"""System faults: each gives one line and the conventional status, and leaves no file or process.

A named pipe simulates a slow image: its reader blocks until the test closes it.
"""

import json
import os
import signal
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from reference.cli import main
from reference.terminal import signals
from tests.commands import ROOT, draw_squares, list_files, start_command, wait_for_exit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and rlimits")


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_squares("a.png")


def make_resource_limiter(name, value):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (value, value))


@contextmanager
def start_blocked_batch(jobs, *arguments, hangup=signal.SIG_DFL):
    """Start a batch, and yield once a.png is finished and every worker is blocked on a pipe."""
    slow = [Path(f"slow{k}") for k in range(jobs)]
    for path in slow:
        os.mkfifo(path)

    def set_signals():  # a test run in the background inherits them ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, hangup)

    process = start_command("a.png", *slow, "-j", jobs, *arguments, preexec_fn=set_signals)
    assert process.stdout.readline().startswith(b"a.png (40x40): 1 region from 1 closed contour")
    pipes = [path.open("wb") for path in slow]
    workers = psutil.Process(process.pid).children()
    assert len(workers) == (jobs if jobs > 1 else 0)
    try:
        yield process, workers
    finally:
        process.kill()
        for pipe, path in zip(pipes, slow, strict=True):
            pipe.close()
            path.unlink()


def wait_until_idle(process, written):
    """Wait until the file `written` exists and `process` is asleep in ten consecutive polls."""
    asleep = 0
    while asleep < 10:
        assert process.poll() is None
        time.sleep(0.02)
        idle = Path(written).exists() and psutil.Process(process.pid).status() == "sleeping"
        asleep = asleep + 1 if idle else 0


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("name", "status"), [("SIGHUP", 129), ("SIGINT", 130), ("SIGTERM", 143)])
def test_an_interruption_keeps_what_is_finished(jobs, name, status):
    with start_blocked_batch(jobs, "-o", "{name}.json", "-o", "all.csv") as (process, workers):
        os.killpg(process.pid, signal.Signals[name])
        assert wait_for_exit(process) == (status, "", "contour-closure: interrupted\n")
        assert not any(worker.is_running() for worker in workers)
    assert list_files() == ["a.json", "a.png", "all.csv"]
    assert json.loads(Path("a.json").read_text())["count"] == 1
    assert Path("all.csv").read_text().splitlines()[1].startswith("a.png,1,")


def test_under_nohup_a_closed_terminal_stops_nothing():
    with start_blocked_batch(1, hangup=signal.SIG_IGN) as (process, _):
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert wait_for_exit(process)[0] == 143


def test_a_dead_worker_fails_only_its_own_image():
    draw_squares("b.png")
    with start_blocked_batch(2, "b.png", "-o", "{name}.json") as (process, workers):
        for worker in workers:
            worker.kill()
        status, out, err = wait_for_exit(process)
    assert (status, out) == (1, "b.png (40x40): 1 region from 1 closed contour\n")
    assert sorted(err.splitlines()) == [
        f"contour-closure: slow{k}: its worker died (killed by signal 9)" for k in range(2)
    ]
    assert list_files() == ["a.json", "a.png", "b.json", "b.png"]


def test_workers_do_not_outlive_a_killed_command():
    with start_blocked_batch(2) as (process, _):
        process.kill()
        # Workers share the command's standard error, so it closes only when all are gone.
        assert wait_for_exit(process) == (-signal.SIGKILL, "", "")


def test_an_interrupted_write_leaves_the_old_file(monkeypatch):
    Path("a.json").write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert main(["a.png", "-o", "a.json"]) == 143
    assert (list_files(), Path("a.json").read_text()) == (["a.json", "a.png"], "old")


@pytest.mark.parametrize("each", [[], ["-o", "{name}.json"]], ids=["at-the-end", "twice"])
def test_signals_do_not_stop_the_gathered_files(each, monkeypatch):
    draw_squares("b.png")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert main(["a.png", "b.png", *each, "-o", "all.csv", "-o", "all.coco.json"]) == 143
    assert list_files() == ["a.png", "all.coco.json", "all.csv", "b.png"]
    assert len(json.loads(Path("all.coco.json").read_text())["images"]) == (1 if each else 2)


def test_a_signal_after_the_grace_period_stops_the_cleanup(monkeypatch):
    monkeypatch.setattr(signals, "GRACE_PERIOD_SECONDS", 0)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    draw_squares("b.png")
    assert main(["a.png", "b.png", "-o", "all.csv"]) == 143
    assert list_files() == ["a.png", "b.png"]


@pytest.mark.parametrize("is_queued", [False, True])
def test_a_full_pipe_does_not_block_an_interruption(is_queued):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writer, b"x" * 4096)
    os.set_blocking(writer, True)
    os.mkfifo("slow")
    images = ["slow", "a.png"] if is_queued else ["a.png", "slow"]
    options = {"stdout": writer, "environment": {"PYTHONUNBUFFERED": ""}}
    process = start_command(*images, "-j", 2, "-o", "{name}.json", "-o", "all.csv", **options)
    # Queued text is written after the first signal, so a second signal is needed.
    for written in ["a.json", "all.csv"][: 1 + is_queued]:
        wait_until_idle(process, written)
        process.terminate()
    assert wait_for_exit(process) == (143, "", "contour-closure: interrupted\n")
    assert list_files() == ["a.json", "a.png", "all.csv", "slow"]
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("reader", ["gone", "stuck"])
def test_queued_text_does_not_change_the_status_of_an_interruption(reader, monkeypatch):
    def yield_second_only(_, work, tasks):
        yield 1, lambda: work(tasks[1])
        signal.raise_signal(signal.SIGTERM)

    def write(*_):
        if reader == "gone":
            raise BrokenPipeError(32, "Broken pipe", "standard output")
        signal.raise_signal(signal.SIGTERM)
        pytest.fail("the signal was ignored")

    draw_squares("b.png")
    monkeypatch.setattr("reference.cli.workers.WorkerPool.iterate_completed", yield_second_only)
    monkeypatch.setattr("reference.terminal.console.Terminal.write", write)
    assert main(["a.png", "b.png", "-j", "2", "-o", "all.csv"]) == 143
    assert list_files() == ["a.png", "all.csv", "b.png"]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {"PYTHONUNBUFFERED": unbuffered}
    process = start_command("a.png", "-o", "a.json", stdout=writer, environment=environment)
    os.close(writer)
    message = "contour-closure: cannot write to standard output: Broken pipe\n"
    assert wait_for_exit(process) == (141, "", message)
    assert list_files() == ["a.json", "a.png"]


def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("wb") as full:
        message = "contour-closure: cannot write to standard output: No space left on device\n"
        assert wait_for_exit(start_command("a.png", "--json", stdout=full)) == (1, "", message)


def test_standard_output_is_never_truncated_silently():
    with Path("out").open("wb") as file:
        options = {"stdout": file, "preexec_fn": make_resource_limiter("RLIMIT_FSIZE", 500)}
        environment = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        assert (
            wait_for_exit(start_command("a.png", "--json", environment=environment, **options))[0]
            == 1
        )


def test_a_file_that_does_not_fit_leaves_the_old_one_and_the_others():
    Path("a.svg").write_text("old")
    process = start_command(
        *("a.png", "-o", "a.svg", "-o", "a.csv"),
        preexec_fn=make_resource_limiter("RLIMIT_FSIZE", 500),
        environment={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    status, _, err = wait_for_exit(process)
    assert (status, err) == (1, "contour-closure: cannot write to a.svg: File too large\n")
    assert (list_files(), Path("a.svg").read_text()) == (["a.csv", "a.png", "a.svg"], "old")


@pytest.mark.parametrize("name", ["a.png", "{name}.png"])
def test_an_unwritable_directory_is_refused_before_the_image_is_read(capsys, name):
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o555)
        main(["a.png", "-q", "-o", "a.json"])  # imports, while they can still be read
        os.seteuid(user or 65534)  # nothing is unwritable to root
        try:
            status = main(["none.png", "-o", f"{directory}/{name}"])
        finally:
            os.seteuid(user)
    message = f"contour-closure: -o {directory}/{name}: cannot write there: Permission denied\n"
    assert (status, capsys.readouterr().err) == (2, message)


def test_too_many_pixels_are_refused_without_the_memory_to_hold_them():
    Image.new("1", (13000, 13000)).save("huge.png")
    status, _, err = wait_for_exit(
        start_command("huge.png", preexec_fn=make_resource_limiter("RLIMIT_AS", 150 << 20))
    )
    message = "contour-closure: huge.png: 13000x13000 is over the limit of 80,000,000 pixels\n"
    assert (status, err) == (2, message)


def test_running_out_of_memory():
    Image.new("1", (8900, 8900)).save("large.png")
    status, _, err = wait_for_exit(
        start_command("large.png", preexec_fn=make_resource_limiter("RLIMIT_AS", 150 << 20))
    )
    assert (status, err) == (1, "contour-closure: large.png: out of memory\n")


def test_an_unwritable_standard_error_leaves_the_status_alone():
    with Path("/dev/full").open("wb") as full:
        assert wait_for_exit(start_command("missing.png", stderr=full))[0] == 2


def test_a_link_to_standard_output_is_written_through():
    Path("out.json").symlink_to("/dev/stdout")
    status, out, _ = wait_for_exit(start_command("a.png", "-q", "-o", "out.json"))
    assert (status, json.loads(out)["count"]) == (0, 1)


@pytest.mark.parametrize("module", ["signal", "PIL", "reference.likelihood", "argparse"])
def test_ctrl_c_during_an_import_gives_no_traceback(module):
    Path("hook").mkdir()
    Path("hook/sitecustomize.py").write_text(f"""
import _signal, sys
_signal.signal(_signal.SIGINT, _signal.default_int_handler)
sys.modules.pop({module!r}, None)
sys.addaudithook(
    lambda event, arguments: event == "import"
    and arguments[0] == {module!r}
    and _signal.raise_signal(_signal.SIGINT)
)
""")
    environment = {"PYTHONPATH": os.pathsep.join(["hook", str(ROOT)])}
    status, out, err = wait_for_exit(start_command("a.png", environment=environment))
    assert (status in (130, -signal.SIGINT), out) == (True, "")
    assert "Traceback" not in err
