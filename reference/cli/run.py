"""Execution of a plan. Only the parent process writes files, so none is left incomplete."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from reference import output
from reference.cli.plan import OutputFile, Plan
from reference.cli.tasks import RenderedOutput, run_task
from reference.errors import InputError
from reference.terminal.console import Terminal
from reference.terminal.signals import convert_signals_to_interrupt
lazy from reference.cli.spool import Spool
lazy from reference.cli.workers import WorkerPool
lazy from reference.support.atomic_write import write_atomically


def run_plan(plan: Plan, options: Namespace, terminal: Terminal) -> int:
    """Run the tasks and return the exit status. Completed results are always written."""
    progress = None if options.quiet else terminal.progress
    run = partial(
        run_task,
        options=options,
        is_batch=plan.is_batch,
        gathered_formats=[file.suffix for file in plan.gathered],
        jobs=options.jobs if len(plan.tasks) == 1 else 1,
        progress=None if plan.is_batch else progress,
    )
    with ExitStack() as stack:
        stack.callback(terminal.clear)
        spools = {file.suffix: stack.enter_context(Spool()) for file in plan.gathered}
        writer = _OutputWriter(plan, terminal, spools)
        stack.callback(writer.finish)
        getters: Iterator[tuple[int, Callable[[], RenderedOutput]]]
        if min(options.jobs, len(plan.tasks)) > 1:
            pool = stack.enter_context(WorkerPool(options.jobs))
            getters = pool.iterate_completed(run, plan.tasks)
        else:
            getters = enumerate(partial(run, task) for task in plan.tasks)
        if progress and plan.is_batch:
            progress("images", 0, len(plan.tasks))
        for done, (index, get_output) in enumerate(getters, 1):
            writer.receive(index, get_output)
            if progress and plan.is_batch:
                progress("images", done, len(plan.tasks))
    return writer.status


class _OutputWriter:
    """Writes each image's files as they arrive, and prints its text in the order of the tasks."""

    def __init__(self, plan: Plan, terminal: Terminal, spools: dict[str, Spool]) -> None:
        self.plan, self.terminal, self.spools = plan, terminal, spools
        self.status = 0
        self.queued_texts: dict[int, str] = {}
        self.next_index = 0

    def receive(self, index: int, get_output: Callable[[], RenderedOutput]) -> None:
        """Write the output of the task at `index`, or report the error that it raised."""
        task = self.plan.tasks[index]
        try:
            rendered = get_output()
        except Exception as error:
            self._report_error(error, task.path_name, task.frame)
            self.queued_texts[index] = ""
        else:
            self.queued_texts[index] = rendered.text
            for suffix, spool in self.spools.items():
                if isinstance(content := rendered.files[suffix], bytes):
                    spool.add(index, content)
                else:
                    self._report_error(content, task.path_name, task.frame)
            for file in task.outputs:
                self._write(file, rendered.files[file.suffix])
        while self.next_index in self.queued_texts:
            self._print(self.next_index)
            self.next_index += 1

    def finish(self) -> None:
        """Write the files that hold all the images, and print any queued text."""
        try:
            self._write_gathered()
        except KeyboardInterrupt:  # further signals are now ignored for the grace period
            self._write_gathered()
            raise
        # The pipe may be full, so signals apply again; or closed, which must not change the status.
        with convert_signals_to_interrupt(), suppress(OSError):
            for index in sorted(self.queued_texts):
                self._print(index)

    def _write_gathered(self) -> None:
        for file in self.plan.gathered:
            if spool := self.spools[file.suffix]:
                self._write(file, output.gather(file.suffix, spool))

    def _print(self, index: int) -> None:
        if text := self.queued_texts.pop(index):
            self.terminal.write(text)

    def _write(self, file: OutputFile, content: bytes | Iterable[bytes] | InputError) -> None:
        if isinstance(content, InputError):
            self._report_error(content, file.path)
            return
        try:
            Path(file.path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file.path, content)
        except OSError as error:
            self._report_error(error, file.path)

    def _report_error(self, error: Exception, name: str, frame: int | None = None) -> None:
        """Report `error`. In the exit status, a failed run takes priority over bad input."""
        detail = f"frame {frame}" if self.plan.is_batch and frame is not None else ""
        status = self.terminal.report(error, name, detail)
        self.status = min(self.status or status, status)
