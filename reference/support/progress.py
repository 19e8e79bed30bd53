"""Progress reports from long-running stages."""

from collections.abc import Callable, Iterator, Sequence

type Progress = Callable[[str, int, int], None]
"""A callback that receives the name of a stage, its completed steps and its total steps."""


def track_progress[T](stage: str, steps: Sequence[T], progress: Progress | None) -> Iterator[T]:
    """Yield `steps`, and call `progress`, if given, about a hundred times."""
    stride = len(steps) // 100 + 1
    for done, step in enumerate(steps):
        if progress and done % stride == 0:
            progress(stage, done, len(steps))
        yield step
    if progress:
        progress(stage, len(steps), len(steps))
