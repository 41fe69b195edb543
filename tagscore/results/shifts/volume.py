"""The signal `volume`: how many articles there are each day, and how many of them have truth."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.days import BASELINE_DAYS, Calendar, Days, baseline_of
from tagscore.metrics.shifts import Counts, Flags, Places, Values, least_strength, on_days
from tagscore.metrics.volume import WINDOWS, find_drops, usual_by_day
from tagscore.results.shifts.scopes import (
    PLACE,
    DayAxis,
    Unusual,
    all_topics_of,
    as_keys,
    latest_days,
    mark_unusual,
    with_enough_days,
)
from tagscore.results.shifts.search import last_day_of
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import Scope, Shift, Signal

_WEEK = 7
_CAUTION = 10  # times as many tests as are made, so that volume adds few false alarms


class Volumes:
    """From the state `daily_sizes`, in which every model has all articles of its period."""

    def __init__(
        self, sizes: pl.LazyFrame, columns: DayAxis, config: Config, calendar: Calendar
    ) -> None:
        self._columns, self._calendar = columns, calendar
        of_all_statuses = pl.sum("articles", "labelled")
        rows = columns.number(sizes).group_by("model", *PLACE, "column").agg(of_all_statuses)
        self._rows = rows.group_by(*PLACE, "column").agg(pl.max("articles", "labelled")).collect()
        periods = [columns.within(calendar.watched_for(model)) for model in config.predictions]
        self._is_counted = np.any(periods, axis=0)

    def series(self, scope: Scope, measure: Measure, first_day: date) -> Series:
        """For a fault that began on that day.

        Truth is a share of the articles. For articles, a day is as many trials as its weekday then
        had articles, in those of an average day.
        """
        is_known, counts = self._is_known(measure), self._count([scope])
        articles, labelled = counts["articles"][0], counts["labelled"][0]
        hits, trials = labelled, articles
        if measure == Measure.ARTICLES:
            before = np.arange(-BASELINE_DAYS, 0) + self._columns.of(first_day)
            hits, trials = articles, self._weekday_shares(articles, is_known, before)
        return Series(
            measure, self._columns.first, hits * is_known, trials * is_known, articles, labelled
        )

    @staticmethod
    def _weekday_shares(articles: Values, is_known: Flags, before: Places) -> Values:
        """1 for every day, if those earlier ones are too long ago."""
        places = before.clip(0)[None]
        week = usual_by_day(articles[places], is_known[places] & (before >= 0))[0, :_WEEK]
        if (before >= 0).sum() < _WEEK or not week.any():
            return np.ones(len(articles))
        shares: Values = week[(np.arange(len(articles)) - before[0]) % _WEEK] / week.mean()
        return shares

    def find_shifts(self, measure: Measure, unusual: list[Unusual]) -> Iterator[Shift]:
        scopes = all_topics_of(self._rows[PLACE].unique().sort(PLACE))
        if not scopes:
            return
        keys, is_known = as_keys(scopes), self._is_known(measure)
        counts = self._count(scopes)["labelled" if measure == Measure.TRUTH else "articles"]
        is_usable = is_known & ~mark_unusual(keys, self._columns, unusual)
        least = least_strength(_CAUTION * len(scopes) * len(WINDOWS))
        last_day = last_day_of(measure, self._calendar)
        for day in (last_day - timedelta(days=age) for age in range(self._calendar.tested_days)):
            *plain, today = self._columns.baseline_and(day)
            if not is_known[today]:
                continue
            baseline, skips = _same_weekdays(is_usable, is_known, plain)
            last_week = np.tile(np.arange(plain[-1], today) + 1, (len(scopes), 1))
            is_baseline = np.pad(baseline >= 0, [(0, 0), (0, _WEEK)])
            weeks = on_days(counts, np.hstack([baseline, last_week]))
            drop = find_drops(weeks, is_baseline, (keys["slice"] == ALL).to_numpy())
            for row in np.flatnonzero(drop.deviance >= least**2).tolist():
                window = Days(day - timedelta(days=drop.days[row] - 1), day)
                usual_days = np.isin(np.arange(len(is_known)), baseline[row])
                first_day = self._columns.first + timedelta(days=int(baseline[row].max()) + 1)
                series = self.series(scopes[row], measure, first_day)
                value, usual = series.within(window).value, series.only(usual_days).value
                # Truth may have dropped only because its articles have.
                if series.on(day).size and value < usual / 2:
                    deviance = float(drop.deviance[row])
                    yield Shift(
                        *(None, scopes[row], Signal.VOLUME, day, value, usual),
                        strength=math.sqrt(deviance),
                        deviance=deviance,
                        series=series,
                        skips_incidents=bool(skips[row]),
                    )

    def _count(self, scopes: list[Scope]) -> dict[str, Counts]:
        sums = ["articles", "labelled"]
        return self._columns.add_up(self._rows.lazy(), as_keys(scopes), PLACE, sums)

    def _is_known(self, measure: Measure) -> Flags:
        """The run's own date may have only begun."""
        yesterday = self._calendar.as_of - timedelta(days=1)
        last_day = min(last_day_of(measure, self._calendar), yesterday)
        is_known: Flags = self._is_counted & self._columns.within(Days(last=last_day))
        return is_known


def _same_weekdays(is_usable: Flags, is_known: Flags, plain: list[int]) -> tuple[Places, Flags]:
    """Each place's baseline. An earlier day of the same weekday stands in for an unusual one."""
    columns, chosen = np.arange(is_usable.shape[1]), np.empty((len(is_usable), len(plain)), np.intp)
    for weekday, column in enumerate(plain[:_WEEK]):
        is_alike = ((columns - column) % _WEEK == 0) & (columns <= plain[-1])
        chosen[:, weekday::_WEEK] = latest_days(is_usable & is_alike, len(plain) // _WEEK)
    known = np.where(is_known[plain], plain, -1)[None]
    return with_enough_days(chosen, known, is_known[None])


def as_missing_truth(shift: Shift) -> Shift:
    """A fall in precision is no model's fault if articles without truth make half of it."""
    series = replace(
        shift.series,
        measure=Measure.TRUTH,
        hits=shift.series.labelled,
        trials=shift.series.articles,
    )
    value, usual = series.on(shift.day).value, series.within(baseline_of(shift.day)).value
    if (
        shift.measure != Measure.PRECISION
        or not value < usual * (1 + shift.value / shift.usual) / 2
    ):
        return shift
    scope = shift.scope._replace(topic=None)
    return replace(
        shift,
        model=None,
        scope=scope,
        signal=Signal.VOLUME,
        value=value,
        usual=usual,
        series=series,
    )
