"""Ends the command within seconds of Ctrl-C or SIGTERM, whatever it is doing.

A signal first raises an exception, so that the run can clean up. But a job, or a call into a
library, may keep it waiting. The process then just ends, which a run survives like any kill.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread

STOPPED = "Stopped by SIGTERM."

_SECONDS_TO_CLEAN_UP = 2
_EXIT_CODES = {signal.SIGTERM: 1, signal.SIGINT: 130}

# What must happen even then, such as a notification. Each is told the signal.
last_steps: list[Callable[[signal.Signals], None]] = []


@contextmanager
def stopping_in_time() -> Iterator[None]:
    """Python runs a handler only between bytecodes, but writes each signal to this pipe at once."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    Thread(target=_end_after_a_signal, args=[reader], daemon=True).start()
    handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(STOPPED))
    earlier_writer = signal.set_wakeup_fd(writer)
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier_writer)
        signal.signal(signal.SIGTERM, handler)
        os.close(writer)


def _end_after_a_signal(reader: int) -> None:
    with open(reader, "rb", buffering=0) as pipe:
        while received := pipe.read(1):
            if received[0] in _EXIT_CODES:
                time.sleep(_SECONDS_TO_CLEAN_UP)
                _end(signal.Signals(received[0]))


def _end(cause: signal.Signals) -> None:
    for step in last_steps.copy():
        with suppress(Exception):
            step(cause)
    with suppress(OSError):
        os.write(sys.stderr.fileno(), f"Stopped by {cause.name}.\n".encode())
    os._exit(_EXIT_CODES[cause])
