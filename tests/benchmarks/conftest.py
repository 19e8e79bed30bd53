"""Every benchmark is also reported as a ratio to a baseline that was timed just before it."""

import statistics
import time

import pytest

REPORT_LINES = []


@pytest.fixture
def report(request):
    return lambda text: REPORT_LINES.append(f"{request.node.name.removeprefix('test_'):44}{text}")


@pytest.fixture
def compare(benchmark, report, request):
    """Time `function` and `baseline`, report the ratio of their medians, and return the result."""

    def run(function, name, baseline, rounds=3, timer=time.process_time):
        def time_call(call, durations):
            start = timer()
            result = call()
            durations.append(timer() - start)
            return result

        benchmark.group = request.node.originalname.removeprefix("test_")
        baseline_durations, durations = [], []
        for _ in range(rounds):
            time_call(baseline, baseline_durations)
        result = benchmark.pedantic(time_call, (function, durations), rounds=rounds)
        seconds, baseline_seconds = map(statistics.median, (durations, baseline_durations))
        benchmark.extra_info[f"ratio to {name}"] = ratio = seconds / baseline_seconds
        report(f"{seconds:8.3f} s {ratio:8.2f} x {name} ({baseline_seconds:.3f} s)")
        return result

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("ratios")
    for line in REPORT_LINES:
        terminalreporter.line(line)
