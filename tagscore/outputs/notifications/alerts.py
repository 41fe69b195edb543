"""Remembers that an alert went out, so that the next good run can send an all-clear."""

from contextlib import suppress
from datetime import date

from tagscore.configs.model import Config
from tagscore.runtime import storage
from tagscore.runtime.cache import digest
from tagscore.runtime.run import is_in_the_future


class OpenAlert:
    """A file for each name in OUTPUT/alerts, with the latest date that failed and the last attempt.

    The published runs cannot tell, since one that failed outright left none.
    """

    def __init__(self, config: Config) -> None:
        self._path = f"{config.output}/alerts/{digest(config.name)}"

    def failed_on(self) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self._read().partition(" ")[0])
        return None

    def is_ended_by(self, as_of: date) -> bool:
        """Whether a run of that date takes its place. Any does if it is for a mistaken date."""
        failed_on = self.failed_on()
        return failed_on is None or failed_on <= as_of or is_in_the_future(failed_on)

    def told_of(self) -> str:
        """The id of the failed attempt that was last notified, if any."""
        return self._read().partition(" ")[2]

    def open(self, as_of: date, attempt_id: str = "") -> None:
        """The output itself may be what failed, and that must not hold the alert up."""
        latest = as_of if self.is_ended_by(as_of) else self.failed_on()
        with suppress(OSError):
            storage.write_bytes(self._path, f"{latest} {attempt_id}".encode())

    def close(self) -> None:
        with suppress(OSError):
            storage.remove(self._path)

    def _read(self) -> str:
        with suppress(OSError, ValueError):
            return storage.read_bytes(self._path).decode()
        return ""
