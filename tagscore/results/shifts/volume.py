"""The signal `volume`: how many articles there are each day, and how many of them have truth."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.days import BASELINE_DAYS, Calendar, Days, baseline_of
from tagscore.metrics.shifts import least_strength
from tagscore.metrics.volume import WINDOWS, find_drops
from tagscore.results.shifts.cells import (
    PLACE,
    Columns,
    Unusual,
    all_topics_of,
    as_keys,
    left_out_of_baseline,
    mark_unusual,
)
from tagscore.results.shifts.search import last_day_of
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import Cell, Shift, Signal

_CAUTION = 10  # times as many tests as are made, so that volume adds few false alarms


class Volumes:
    """From the state `daily_sizes`, in which every model has all articles of its period."""

    def __init__(
        self, sizes: pl.LazyFrame, columns: Columns, config: Config, calendar: Calendar
    ) -> None:
        self._columns, self._calendar = columns, calendar
        of_all_statuses = pl.sum("articles", "labelled")
        rows = columns.number(sizes).group_by("model", *PLACE, "column").agg(of_all_statuses)
        self._rows = rows.group_by(*PLACE, "column").agg(pl.max("articles", "labelled")).collect()
        periods = [columns.within(calendar.watched_for(model)) for model in config.predictions]
        self._is_counted = np.any(periods, axis=0)

    def series(self, cells: list[Cell], measure: Measure) -> list[Series]:
        is_known = self._is_counted & self._columns.within(Days(last=self._last_day(measure)))
        sums = self._columns.add_up(
            self._rows.lazy(), as_keys(cells), PLACE, ["articles", "labelled"]
        )
        hits = sums["labelled" if measure == Measure.TRUTH else "articles"] * is_known
        return [
            Series(measure, self._columns.first, own, is_known.astype(float), *others)
            for own, *others in zip(hits, sums["articles"], sums["labelled"], strict=True)
        ]

    def find_shifts(self, measure: Measure, unusual: list[Unusual]) -> Iterator[Shift]:
        cells = all_topics_of(self._rows[PLACE].unique().sort(PLACE))
        if not cells:
            return
        series, keys = self.series(cells, measure), as_keys(cells)
        counts, is_known = np.array([each.hits for each in series]), series[0].trials > 0
        is_unusual = mark_unusual(keys, self._columns, unusual)
        least = least_strength(_CAUTION * len(cells) * len(WINDOWS))

        for day in self._tested_days(measure):
            if not is_known[self._columns.of(day)]:
                continue
            start = self._columns.of(baseline_of(day).first)
            baseline, weeks = (
                slice(start, start + BASELINE_DAYS),
                slice(start, self._columns.of(day) + 1),
            )
            is_left_out = left_out_of_baseline(is_unusual[:, baseline], is_known[baseline])
            is_baseline = np.zeros(counts[:, weeks].shape, bool)
            is_baseline[:, :BASELINE_DAYS] = is_known[baseline] & ~is_left_out
            drop = find_drops(counts[:, weeks], is_baseline, (keys["slice"] == ALL).to_numpy())
            for row in np.flatnonzero(drop.deviance >= least**2).tolist():
                yield Shift(
                    None,
                    cells[row],
                    Signal.VOLUME,
                    day,
                    value=float(drop.value[row]),
                    usual=float(drop.usual[row]),
                    strength=float(np.sqrt(drop.deviance[row])),
                    deviance=float(drop.deviance[row]),
                    series=series[row],
                    skips_incidents=bool(is_left_out[row].any()),
                )

    def _last_day(self, measure: Measure) -> date:
        """The run's own date may have only begun."""
        return min(last_day_of(measure, self._calendar), self._calendar.as_of - timedelta(days=1))

    def _tested_days(self, measure: Measure) -> list[date]:
        last = last_day_of(measure, self._calendar)
        return [last - timedelta(days=age) for age in range(self._calendar.tested_days)]
