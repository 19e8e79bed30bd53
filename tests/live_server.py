"""A live walkthrough server in a thread of the test process, on loopback."""

import threading
from contextlib import contextmanager

from reference import Parameters, find_contours
from reference.walkthrough.server import LiveServer
from reference.walkthrough.session import Session


@contextmanager
def start_server(path, run_stages=find_contours, **options):
    session = Session(run_stages, path.read_bytes(), path.name, Parameters(), options)
    with LiveServer(session) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class BlockingStages:
    """`find_contours`, except that a run with scales = 2 reports progress until it is cancelled."""

    def __init__(self):
        self.started, self.cancelled = threading.Event(), threading.Event()

    def __call__(self, source, parameters, *, progress, **options):
        if parameters.scales == 2:
            self.started.set()
            try:
                while not self.cancelled.wait(0.01):
                    progress("edges", 1, 2)
            finally:
                self.cancelled.set()
        return find_contours(source, parameters, progress=progress, **options)
