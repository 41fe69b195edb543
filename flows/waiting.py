"""`--wait`: tries a run again until its input has arrived."""

import time
from collections.abc import Callable

from tagscore.configs.errors import NotReadyError
from tagscore.configs.model import Config
from tagscore.outputs.outcome import Outcome
from tagscore.runtime.log import log

FIRST_PAUSE, LONGEST_PAUSE = 10.0, 300.0  # seconds. Each try lists the files and runs the queries


def for_waiting(config: Config, minutes: float) -> Config:
    """A run that waits takes a missing partition for late, unless its config says otherwise."""
    if minutes and "missing_partitions" not in config.model_fields_set:
        return config.model_copy(update={"missing_partitions": "error"})
    return config


def when_ready(minutes: float, attempt: Callable[[], Outcome]) -> Outcome:
    """The last try starts when the time is up. Between tries, other runs may use the output."""
    deadline, pause = time.monotonic() + 60 * minutes, FIRST_PAUSE
    while time.monotonic() < deadline:
        try:
            return attempt()
        except NotReadyError as error:
            log.warning("Waiting for input: %s", str(error).splitlines()[0])
        time.sleep(max(0, min(pause, deadline - time.monotonic())))
        pause = min(2 * pause, LONGEST_PAUSE)
    try:
        return attempt()
    except NotReadyError as error:
        if minutes:
            raise NotReadyError(f"After {minutes:g} minutes of waiting, {error}") from None
        raise
