"""A model that is weak on Welsh looks worse on a day with more Welsh, though it does as usual."""

import math
from datetime import date

import polars as pl

from tagscore.configs.model import ALL
from tagscore.metrics.metric import fn, fp, tp
from tagscore.results.shifts.scopes import PLACE, SCOPE, DailyCounts
from tagscore.results.shifts.series import Measure
from tagscore.results.shifts.shift import Scope

Factors = dict[str, float]  # by slice: what its new mix alone multiplies a measure by

TRIALS = {Measure.RECALL: tp + fn, Measure.PRECISION: tp + fp}

_NOTABLE = 0.2  # of a change. The mix explains a little of any by chance.


def mix_factors(strata: pl.LazyFrame) -> dict[str | None, Factors]:
    """By topic. Each row is a slice value with its usual `rate`, its `trials` then, and `now`."""

    def mean(weight: str) -> pl.Expr:
        return (pl.col("rate") * pl.col(weight)).sum() / pl.col(weight).sum()

    rows = strata.filter(pl.col("rate").is_finite(), pl.col("slice") != ALL)
    rows = rows.group_by("topic", "slice").agg(factor=mean("now") / mean("trials"))
    factors: dict[str | None, Factors] = {}
    for topic, name, factor in rows.filter(pl.col("factor").is_finite()).collect().rows():
        factors.setdefault(topic, {})[name] = factor
    return factors


def factors_of_day(
    counts: DailyCounts, topics: set[str | None], measure: Measure, day: date
) -> dict[str | None, Factors]:
    """Against its baseline."""
    *baseline, today = counts.columns.baseline_and(day)
    is_before, is_now = pl.col("column").is_in(baseline), pl.col("column") == today
    wanted = pl.LazyFrame({"topic": list(topics)}, {"topic": pl.String})
    tags = counts.tags.join(wanted, on="topic", how="semi", nulls_equal=True).group_by(SCOPE)

    def then_and_now(trials: pl.Expr) -> dict[str, pl.Expr]:
        return {"trials": trials.filter(is_before).sum(), "now": trials.filter(is_now).sum()}

    if measure.is_share:
        strata = tags.agg(hits=tp.filter(is_before).sum(), **then_and_now(TRIALS[measure]))
    else:
        places = counts.sizes.group_by(PLACE).agg(**then_and_now(pl.col("watched")))
        hits = tags.agg(hits=pl.col("tags").filter(is_before).sum())
        strata = places.join(wanted, how="cross").join(hits, on=SCOPE, how="left", nulls_equal=True)
    return mix_factors(strata.with_columns(rate=pl.col("hits").fill_null(0) / pl.col("trials")))


def plausible_factors(factors: Factors, scope: Scope) -> list[float]:
    """For that scope: of each slice that can vary within it, and of all of those together."""
    others = {
        name: factor
        for name, factor in sorted(factors.items())
        if scope.attributes.keys().isdisjoint(name.split("/"))
    }
    together = math.prod(factor for name, factor in others.items() if "/" not in name)
    return [*others.values(), together]


def unexplained(value: float, usual: float, factors: list[float]) -> float:
    """The share of a change that none of those factors explains."""
    explained = max(usual * (factor - 1) / (value - usual) for factor in factors)
    return max(0, 1 - explained) if explained > _NOTABLE else 1
