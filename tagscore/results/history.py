"""What a run may know of the runs before it. Nothing is read until something asks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Protocol

import polars as pl

from tagscore.runtime.run import Run


class PastRun(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def as_of(self) -> date: ...

    def scan(self, table: str) -> pl.LazyFrame:
        """A table with today's columns. It has no rows if the run lacks it."""


class History:
    """The published runs that have the same name as this one."""

    def __init__(self, run: Run, list_runs: Callable[[], Sequence[PastRun]]) -> None:
        self._run = run
        self._list_runs = list_runs

    def last_started(self) -> PastRun | None:
        """The run that started last, whatever its date."""
        runs = sorted(self._runs, key=lambda past: past.id, reverse=True)
        return next(self._with_same_name(runs), None)

    def earlier_dates(self) -> Iterator[PastRun]:
        """The newest run for each earlier date, going back in time."""
        return self._newest_by_date(past for past in self._runs if past.as_of < self._run.as_of)

    def same_date(self) -> PastRun | None:
        """The run that this one replaces, if it is a rerun."""
        runs = (past for past in self._runs if past.as_of == self._run.as_of)
        return next(self._newest_by_date(runs), None)

    @cached_property
    def _runs(self) -> Sequence[PastRun]:
        return self._list_runs()

    def _newest_by_date(self, runs: Iterable[PastRun]) -> Iterator[PastRun]:
        newest_first = sorted(runs, key=lambda past: (past.as_of, past.id), reverse=True)
        seen = set()
        for past in self._with_same_name(newest_first):
            if past.as_of not in seen:
                seen.add(past.as_of)
                yield past

    def _with_same_name(self, runs: list[PastRun]) -> Iterator[PastRun]:
        for past in runs:
            if self._run.name in past.scan("runs").select("name").collect()["name"]:
                yield past
