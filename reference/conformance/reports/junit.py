"""The JUnit XML report."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reference.conformance.reports.failures import FailureReporter
from reference.conformance.reports.summary import Run
from reference.conformance.runner import Status
from reference.support.text import escape_unprintable

_COUNTED_TAGS = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def render_junit(run: Run, reporter: FailureReporter) -> bytes:
    """Return a suite for each stage. Crashes and timeouts are errors; known failures, skips."""
    root = Element("testsuites", name="contour-closure conformance")
    suites = {stage: SubElement(root, "testsuite", name=stage) for stage in run.count_statuses()}
    for outcome in run.outcomes:
        stage, name = outcome.case.stage, escape_unprintable(outcome.case.title)
        time = f"{outcome.seconds:.3f}"
        test = SubElement(suites[stage], "testcase", classname=stage, name=name, time=time)
        if outcome.is_unexpected:
            tag = "failure" if outcome.status in (Status.FAILED, Status.PASSED) else "error"
            message = (
                escape_unprintable(outcome.message) or "passes, but is listed as a known failure"
            )
            cause = run.suspects[stage][0] if outcome.mismatch else outcome.status
            element = SubElement(test, tag, type=cause, message=message)
            element.text = reporter.explain_failure(
                outcome, run.suspects[stage], with_drawing=False
            )
        elif outcome.status is not Status.PASSED:
            label = "known failure" if outcome.is_known_failure else outcome.status
            SubElement(test, "skipped", message=escape_unprintable(f"{label}: {outcome.message}"))
    return _serialize_suites(root)


def render_handshake_junit(message: str) -> bytes:
    """Return the report of a run that ended at the handshake."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="protocol")
    test = SubElement(suite, "testcase", classname="protocol", name="handshake")
    SubElement(test, "error", type="PROTO-2", message=escape_unprintable(message))
    return _serialize_suites(root)


def _serialize_suites(root: Element) -> bytes:
    for group in (root, *root):
        for attribute, tag in _COUNTED_TAGS.items():
            group.set(attribute, str(len(group.findall(f".//{tag}"))))
    indent(root)
    content: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
