"""--serve: the live walkthrough of one image."""

from argparse import Namespace
from contextlib import suppress

from reference.api import find_contours
from reference.cli.plan import Task
from reference.cli.tasks import get_find_arguments, open_source
from reference.errors import InputError
from reference.image.files import read_stream
from reference.terminal.console import Terminal
from reference.walkthrough.server import LiveServer
from reference.walkthrough.session import Session


def serve_walkthrough(task: Task, options: Namespace, terminal: Terminal) -> int:
    """Print the address of the page and serve it until a signal arrives. Return the exit status."""
    try:
        with open_source(task) as file:
            content = read_stream(file).getvalue()
        session = Session(
            find_contours,
            content,
            task.name,
            options.parameters,
            get_find_arguments(task, options),
            searches=options.searches,
            top=options.top,
            progress=None if options.quiet else terminal.progress,
        )
    except InputError as error:
        return terminal.report(error, task.path_name)
    with LiveServer(session) as server, suppress(KeyboardInterrupt):
        terminal.write(f"{server.url}\n")
        if not options.quiet:
            terminal.print_error("open that address in a browser; Ctrl-C stops the server")
        server.serve_forever()
    return 0
