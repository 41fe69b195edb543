"""Which days a run judges, which it watches, and which of them each model covers."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple, Self

import polars as pl

from tagscore.configs.model import Config

_DAY = timedelta(days=1)
BASELINE_DAYS = 28  # that a day is held against, to find shifts
BASELINE_GAP = timedelta(days=7)  # so that a fault that lasts is not at once its own baseline
TESTED_DAYS = 3  # the last ones, since the run's own date may be unfinished
MOST_TESTED_DAYS = 60  # after missed nights
LONGEST_REACH = timedelta(days=180)  # back to the days before an incident


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included. Without `dates` in the config, that is every day."""

    first: date = date.min
    last: date = date.max

    def __and__(self, other: "Days") -> "Days":
        return Days(max(self.first, other.first), min(self.last, other.last))

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def is_empty(self) -> bool:
        return self.first > self.last

    @property
    def edges(self) -> set[date]:
        """The first day, and the one after the last."""
        return {self.first} if self.last == date.max else {self.first, self.last + _DAY}

    def include(self, days: pl.Series) -> pl.Series:
        """True for each of these days, and where there is none. The SQL in sql/merge agrees."""
        return days.is_between(self.first, self.last).fill_null(True)

    def include_all(self, days: pl.Series) -> bool:
        """Like `include` for all of them at once, and far quicker."""
        return all(day in self for day in (days.min(), days.max()) if isinstance(day, date))


def baseline_of(day: date) -> Days:
    """The days that show what is usual for that one."""
    last = day - BASELINE_GAP
    return Days(last - (BASELINE_DAYS - 1) * _DAY, last)


class LookBack(NamedTuple):
    """What earlier runs ask of this one's search for shifts."""

    last_search: date | None = None  # the date of the last run that made one
    oldest_fault: date | None = None  # the first day of any incident whose days are no baseline


@dataclass(frozen=True)
class Calendar:
    """Every span of days that a run tells apart."""

    watched: Days = Days()
    judged: Days = Days()  # those that have had the time to get their truth
    windows: dict[str, date] = field(default_factory=dict)  # the first day of each `recent` value
    periods: dict[str, Days] = field(default_factory=dict)  # of the models that have one
    monitored: Days | None = None  # all that shifts are found from, unless those are off
    tested_days: int = 0  # how many of the last days are searched for shifts
    as_of: date = date.max

    @classmethod
    def of(cls, config: Config, as_of: date, look_back: LookBack | None = None) -> Self:
        dates = config.dates
        if dates is None:
            return cls()
        watched = Days(dates.since or date.min, dates.last_watched_day(as_of))
        periods = {
            model: Days(spec.since or date.min, spec.until or date.max)
            for model, spec in config.predictions.items()
            if spec.has_period
        }
        judged = replace(watched, last=dates.last_judged_day(as_of))
        calendar = cls(watched, judged, dates.windows(as_of), periods, as_of=as_of)
        if not config.has_shifts:
            return calendar
        last_search, oldest_fault = look_back or LookBack()
        missed_nights = (as_of - last_search).days - 1 if last_search else 0
        tested_days = min(TESTED_DAYS + missed_nights, MOST_TESTED_DAYS)
        calendar = replace(calendar, tested_days=tested_days)
        first = calendar.first_baseline_day
        if oldest_fault:
            first = min(first, oldest_fault - BASELINE_DAYS * _DAY)
        return replace(calendar, monitored=Days(first, watched.last))

    @property
    def first_baseline_day(self) -> date:
        """Of the first tested day, where no incident makes it reach further back."""
        return baseline_of(self.judged.last - (self.tested_days - 1) * _DAY).first

    def judged_for(self, *sources: str) -> Days:
        """The judged days that all of these sources cover."""
        days = self.judged
        for source in sources:
            days &= self.periods.get(source, Days())
        return days

    def watched_for(self, source: str) -> Days:
        return self.watched & self.periods.get(source, Days())

    @property
    def first_recent(self) -> date:
        """From this day on, a window or the search for shifts needs days apart."""
        monitored = [(self.monitored & self.watched).first] if self.monitored else []
        return min([self.judged.last, *self.windows.values(), *monitored])

    @property
    def era_starts(self) -> set[date]:
        """An era is a run of judged days within which no model's period starts or ends."""
        edges = {edge for period in self.periods.values() for edge in period.edges}
        first, last = self.judged.first, self.judged.last
        return {first} | {edge for edge in edges if first < edge <= last}

    @property
    def cuts(self) -> set[date]:
        """The days that the sums treat otherwise than the day before."""
        starts = {*self.judged.edges, *self.era_starts, *self.windows.values()}
        return {max(start, self.judged.first) for start in starts}
