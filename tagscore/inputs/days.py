"""Which days belong to a run."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Self

import polars as pl

from tagscore.configs.model import Dates


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included. Without `dates` in the config, that is every day."""

    first: date = date.min
    last: date = date.max
    windows: dict[str, date] = field(default_factory=dict)  # the first day of each `recent` value

    @classmethod
    def of(cls, dates: Dates | None, as_of: date) -> Self:
        if dates is None:
            return cls()
        return cls(dates.since or date.min, dates.last_day(as_of), dates.windows(as_of))

    @property
    def first_recent(self) -> date:
        """The first day of the longest window, or else the last day of the run."""
        return min([self.last, *self.windows.values()])

    @property
    def cuts(self) -> set[date]:
        """The days that this run treats otherwise than the day before."""
        starts = {self.first, *self.windows.values()}
        if self.last < date.max:
            starts.add(self.last + timedelta(days=1))
        return {max(start, self.first) for start in starts}

    def include(self, days: pl.Series) -> pl.Series:
        """True for each of these days, and where there is none. sql/merge/days.sql is its twin."""
        return days.is_between(self.first, self.last).fill_null(True)
