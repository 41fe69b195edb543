"""Which days belong to a run."""

from dataclasses import dataclass, field
from datetime import date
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

    def include(self, days: pl.Series) -> pl.Series:
        """True for each of these days, and where there is none. sql/merge/days.sql is its twin."""
        return days.is_between(self.first, self.last).fill_null(True)
