"""What a run may know of the runs before it. A damaged one is passed over, and remembered."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from tagscore.configs.errors import RunError
from tagscore.configs.model import Config
from tagscore.runtime.log import log
from tagscore.runtime.run import Run

T = TypeVar("T")

# What Polars may make of a damaged file.
READING_ERRORS = (RunError, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)

_RUNS_LOOKED_OVER = 60


class PastRun(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def as_of(self) -> date: ...

    @property
    def folder(self) -> str: ...

    @property
    def is_whole(self) -> bool: ...

    def scan(self, table: str) -> pl.LazyFrame:
        """A table with today's columns. It has no rows if the run lacks it."""

    def cut_files(self) -> list[str]:
        """Those that are gone, empty or lack their end, which is quick to see."""

    def unreadable_files(self) -> list[str]:
        """Those that cannot be read from start to end."""


class History:
    """The runs in the output. Nothing is read until something asks.

    Each `read_` method gives what a function reads from runs with this one's name.
    """

    def __init__(self, run: Run, list_runs: Callable[[], Sequence[PastRun]]) -> None:
        self._run = run
        self._list_runs = list_runs
        self._damaged: set[str] = set()

    @cached_property
    def runs(self) -> Sequence[PastRun]:
        """Of every name, in the order in which they started."""
        return self._list_runs()

    def read_last_started(self, read: Callable[[PastRun], T]) -> T | None:
        """From the run that started last, whatever its date."""
        return next(self._read_one_a_date(reversed(self.runs), read), None)

    def read_earlier_dates(self, read: Callable[[PastRun], T]) -> Iterator[T]:
        """From the newest run for each earlier date, going back in time."""
        earlier = (past for past in self._newest_first if past.as_of < self._run.as_of)
        return self._read_one_a_date(earlier, read)

    def read_same_date(self, read: Callable[[PastRun], T]) -> T | None:
        """From the run that this one replaces, if it is a rerun."""
        same = (past for past in self._newest_first if past.as_of == self._run.as_of)
        return next(self._read_one_a_date(same, read), None)

    def damaged_files(self) -> list[str]:
        """Those of the newest runs that are cut short, and any that failed to be read so far."""
        for past in self.runs[-_RUNS_LOOKED_OVER:]:
            if past.is_whole:
                self._damaged.update(past.cut_files())
        return sorted(self._damaged)

    @property
    def _newest_first(self) -> list[PastRun]:
        return sorted(self.runs, key=lambda past: (past.as_of, past.id), reverse=True)

    def _read_one_a_date(
        self, runs: Iterable[PastRun], read: Callable[[PastRun], T]
    ) -> Iterator[T]:
        dates = set()
        for past in runs:
            try:
                if past.as_of in dates or name_of(past) != self._run.name:
                    continue
                found = read(past)
            except READING_ERRORS:
                if not self._note_damage(past):
                    raise
                dates.add(past.as_of)  # a run that it replaced must not count in its stead
            else:
                dates.add(past.as_of)
                yield found

    def _note_damage(self, past: PastRun) -> bool:
        """Returns whether there is any."""
        files = past.unreadable_files()
        for file in set(files) - self._damaged:
            log.warning("%s is damaged, so that run is passed over.", file)
        self._damaged.update(files)
        return bool(files)


def name_of(past: PastRun) -> str | None:
    """None while the run is unfinished."""
    name: str | None = past.scan("runs").select(pl.first("name")).collect().item()
    return name


def other_config_of(past: PastRun, config: Config) -> str | None:
    """Of a run with the config's name: its config's file, if the two only share a stem.

    A config that was moved is no second one, and a `name` that was written is meant.
    """
    if config.file is None or Path(config.file).stem != config.name:
        return None
    file: str | None = past.scan("runs").select(pl.first("config_file")).collect().item()
    is_other = file and os.path.isfile(file) and not os.path.samefile(file, config.file)
    return file if is_other else None
