"""A run's identity. Its id starts with its start time, so ids sort by that."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from tagscore.configs.errors import InputError
from tagscore.runtime.log import log

RUN_ID = re.compile(r"\d{8}T\d{12}Z-for-\d{4}-\d\d-\d\d")
TIME_FORMAT = "%Y%m%dT%H%M%S%fZ"
_FIRST_YEAR = 1000
_ABANDONED_DAYS = 2  # in a store, where nothing shows that an unfinished run is dead


@dataclass(frozen=True)
class Run:
    """One evaluation of the config with that name, for the date `as_of`."""

    name: str
    as_of: date
    started_at: datetime

    @property
    def id(self) -> str:
        return f"{self.started_at:{TIME_FORMAT}}-for-{self.as_of}"


def date_of(run_id: str) -> date:
    return date.fromisoformat(run_id[-10:])


def is_in_the_future(day: date) -> bool:
    """In every time zone."""
    return day > date.today() + timedelta(days=1)


def start_run(name: str, as_of: date) -> Run:
    if not _FIRST_YEAR <= as_of.year <= date.today().year + 100:
        raise InputError(
            f"A run cannot be for {as_of}. Give a date from the year {_FIRST_YEAR} to a century "
            "ahead."
        )
    if is_in_the_future(as_of):
        log.warning("%s is in the future, so later runs will not replace it as the latest.", as_of)
    return Run(name, as_of, datetime.now(UTC))


def is_abandoned(folder_name: str) -> bool:
    """Whether a folder's name starts with a time too long ago for its run to be still at work."""
    try:
        started_at = datetime.strptime(folder_name.partition("-")[0], TIME_FORMAT)
    except ValueError:
        return False
    return (datetime.now(UTC) - started_at.replace(tzinfo=UTC)).days >= _ABANDONED_DAYS
