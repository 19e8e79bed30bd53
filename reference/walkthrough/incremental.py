"""Live mode: rerun only the stages that a change of parameters affects."""

from dataclasses import replace

from reference.parameters import Parameters
from reference.pipeline import OPTIMIZED, close_tangents
from reference.result import ResultData
from reference.support.progress import Progress
from reference.walkthrough.settings import PARAMETER_STEPS


def update_result(
    previous: ResultData, parameters: Parameters, progress: Progress | None = None
) -> ResultData | None:
    """Return the result for `parameters`, or None if no stage of `previous` can be reused."""
    changed_steps = {
        step
        for name, step in PARAMETER_STEPS.items()
        if getattr(parameters, name) != getattr(previous.parameters, name)
    }
    graph, cycles = previous.graph, previous.cycles
    if graph is None or cycles is None or changed_steps & {"edges", "tangents"}:
        return None
    stages = OPTIMIZED._replace(link_model=previous.link_model)
    if not changed_steps & {"links", "graph"}:
        stages = stages._replace(build_graph=lambda *_, **__: graph)
        if "cycles" not in changed_steps:
            stages = stages._replace(find_cycles=lambda *_, **__: cycles)
    rerun = close_tangents(previous.image, previous.tangents, parameters, stages, progress)
    fields = ("parameters", "graph", "cycles", "unproven", "unclosed", "contours")
    return replace(previous, **{name: getattr(rerun, name) for name in fields})
