"""The command line.

command.py  arguments -> exit status
options.py  arguments -> options
plan.py     options -> a task for each image, with everything validated that can be
tasks.py    a task -> text and file contents
run.py      tasks -> files and printed text
serve.py    a task -> the live walkthrough
spool.py    temporary storage for the files that hold all the images
workers.py  the processes behind --jobs
"""

lazy import gc

lazy from reference.cli.command import main
lazy from reference.terminal.process import prepare_process

__all__ = ["console", "main"]

INTERRUPTED = 130
"""The exit status of a process killed by SIGINT."""


def console() -> int:
    """Run the command as a whole process, and return its exit status.

    The imports are lazy so that Ctrl-C ends the process without a traceback while they run.
    """
    try:
        prepare_process()
    except KeyboardInterrupt:
        return INTERRUPTED
    status = main()
    gc.freeze()  # otherwise Python traverses every object as it exits
    return status
