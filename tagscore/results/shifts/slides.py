"""The signal `slide`: a model's precision or recall lies below a level of the past year."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED
from tagscore.metrics.metric import articles, estimated, squared, tp, weighted
from tagscore.metrics.slides import Fall, find_falls
from tagscore.results.shifts import mix
from tagscore.results.shifts.scopes import PLACE, SCOPE, DayAxis, changing_topics
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import ALL_TAGS

_ROUNDING = 1e-9
_PLANNED = "planned topics"  # stands in for a slice, whose values are those and all others


class Slide(NamedTuple):
    series: Series
    first_day: date
    value: float
    usual: float
    strength: float


@dataclass(frozen=True)
class Trend:
    """One model's judged articles, on all of its days."""

    shapes: pl.LazyFrame  # its sums of `daily_shapes`, `daily_tags` and `topic_counts`
    tags: pl.LazyFrame
    topic_counts: pl.LazyFrame
    last_day: date
    lifespans: pl.DataFrame | None

    def series(self, measure: Measure) -> Series:
        """Each day's weighted tags are scaled to the number that they are worth."""
        rows = self._by_day
        worth = (pl.col(measure) / pl.col(f"squared_{measure}")).fill_nan(0)
        counts = rows.select(pl.col("tp") * worth, pl.col(measure) * worth, "articles")
        hits, trials, judged = counts.cast(pl.Float64).to_numpy().T
        return Series(measure, rows[DAY][0], hits, trials, judged, judged)

    @cached_property
    def _by_day(self) -> pl.DataFrame:
        sums = {"tp": estimated("articles") * tp, "articles": articles}
        for measure, trials in mix.TRIALS.items():
            sums[measure] = estimated("articles") * trials
            sums[f"squared_{measure}"] = squared("articles") * trials
        judged = self.shapes.filter(pl.col(DAY) <= self.last_day, status=JUDGED)
        rows = judged.select(DAY, **sums).group_by(DAY).sum().collect()
        rows = rows.filter(pl.col(Measure.RECALL) > 0)  # the other days await their truth
        first_day = rows.select(pl.min(DAY)).item() or self.last_day
        days = DayAxis(Days(first_day, self.last_day)).days.to_frame()
        return days.join(rows, on=DAY, how="left", maintain_order="left").fill_null(0)

    def find_slide(self, series: Series, explained: Callable[[Days], float]) -> Slide | None:
        """The surest one in that series. `explained` gives the tags that other faults moved."""
        falls = sorted(find_falls(series.hits, series.trials), key=lambda fall: -_strength(fall))
        factors: dict[int, list[float]] = {}  # by the number of last days
        for fall in falls:
            days = Days(self.last_day - timedelta(days=fall.days - 1), self.last_day)
            by_others = explained(days) / series.within(days).size
            if not fall.is_sure(by_others):
                continue
            if fall.days not in factors:
                factors[fall.days] = self._mix_factors(series.measure, days)
            first_day = _first_day(series, fall)
            by_mix = (
                fall.usual * (1 - min(factors[fall.days])) / self._share_before(first_day, days)
            )
            if fall.is_sure(by_others + max(0, by_mix)):
                return Slide(series, first_day, fall.value, fall.usual, _strength(fall))
        return None

    def _mix_factors(self, measure: Measure, days: Days) -> list[float]:
        """Of those last days against all earlier ones, which are stored only as their sum."""
        has_truth = self._by_day.filter(pl.col(Measure.RECALL) > 0)[DAY].implode()
        recent = self.tags.filter(pl.col(DAY).is_in(has_truth), pl.col(DAY) >= days.first)
        now, ever = (
            self._strata(rows, measure)
            for rows in (recent.filter(status=JUDGED), self.topic_counts)
        )
        rows = ever.join(now, on=PLACE, how="left", suffix="_now").fill_null(0)
        hits, trials = (pl.col(name) - pl.col(f"{name}_now") for name in ("hits", "trials"))
        rate = (
            pl.when(trials > _ROUNDING * pl.col("trials"))
            .then(hits / trials)
            .when(slice=_PLANNED)
            .then(pl.col("hits_now") / pl.col("trials_now"))
        )
        rows = rows.filter(
            pl.col("slice").is_in(now.select("slice").collect().to_series().implode())
        )
        strata = rows.select("slice", topic=None, rate=rate, trials=trials, now="trials_now")
        return mix.plausible_factors(mix.mix_factors(strata).get(None, {}), ALL_TAGS)

    def _strata(self, rows: pl.LazyFrame, measure: Measure) -> pl.LazyFrame:
        """Hits and trials by slice value. A topic that starts or retires by plan is one too."""
        rows = rows.with_columns(weighted("tp", "fp", "fn"))
        rows = rows.select(*SCOPE, hits=tp, trials=mix.TRIALS[measure])
        planned = changing_topics(self.lifespans, Days(self._by_day[DAY][0], self.last_day))
        is_planned = pl.col("topic").is_in(planned["topic"].implode())
        by_plan = rows.filter(slice=ALL).with_columns(
            slice=pl.lit(_PLANNED),
            slice_value=pl.when(is_planned).then("topic").otherwise(pl.lit("")),
        )
        return pl.concat([rows, by_plan]).group_by(PLACE).agg(pl.sum("hits", "trials"))

    def _share_before(self, first_day: date, days: Days) -> float:
        """Of the tags before those last days. The others already had the new mix, and hide it."""
        earlier = self._by_day.filter(pl.col(DAY) < days.first)
        true_tags = pl.col(Measure.RECALL)
        return float(
            earlier.select(true_tags.filter(pl.col(DAY) < first_day).sum() / true_tags.sum()).item()
        )


def _strength(fall: Fall) -> float:
    return fall.size / fall.error if fall.error else np.inf


def _first_day(series: Series, fall: Fall) -> date:
    """From when a quarter of the fall was lost. The earlier level keeps at least its first day."""
    return series.within(Days(series.day(fall.level_start + 1))).likeliest_start(
        fall.usual, fall.usual - fall.size / 2
    )
