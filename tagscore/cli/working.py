"""What surrounds a command's work: its progress, and the message and exit code of a failure."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from tagscore.configs.errors import InputError, RunError

FAILED, BAD_INPUT, GATE_FAILED = 1, 2, 3


@contextmanager
def explaining() -> Iterator[None]:
    """Known failures end in a message and an exit code. Only a bug shows a traceback."""
    from tagscore.outputs.terminal import say

    try:
        yield
    except BrokenPipeError:  # as under `| head`; Typer ends quietly
        raise
    except (InputError, RunError) as error:
        say(str(error), "red", aside=True)
        raise typer.Exit(BAD_INPUT if isinstance(error, InputError) else FAILED) from None
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        cause = f"{error.strerror or error}{place}".rstrip(".")
        say(f"The run failed. {cause}. Earlier runs are untouched.", "red", aside=True)
        raise typer.Exit(FAILED) from None


@contextmanager
def working(verbose: bool) -> Iterator[None]:
    from tagscore.outputs.terminal import showing_progress
    from tagscore.runtime.stopping import stopping_in_time

    if not verbose:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with stopping_in_time(), explaining(), showing_progress(verbose):
        yield
