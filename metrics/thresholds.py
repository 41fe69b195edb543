"""Threshold curves, and advice that is chosen on half of the articles and judged on the rest.

`steps` has a row per topic number, half (`held_out`), step and present decision (`is_predicted`)
with its true (`positives`) and false cells. A cell at step s passes the grid's first s thresholds.
"""

import math
from dataclasses import dataclass

import polars as pl

from tagscore.configs.model import Config
from tagscore.metrics.metric import BETA, fn, ratio, tp
from tagscore.metrics.sets import COST, SCORES
from tagscore.metrics.topics import topic_costs

FEWEST_POSITIVES = 20  # in the choosing half, for a topic to get a threshold of its own
_REAL = 3  # standard errors; cells of one article are not independent, hence more than 2
_WORTH_IT = 0.002  # as a share of the objective

positives, negatives, step = pl.col("positives"), pl.col("negatives"), pl.col("step")


@dataclass(frozen=True)
class Advice:
    objective: str  # a metric's name
    threshold: float
    topics: pl.DataFrame  # topic, threshold, tuned_threshold
    # The objective on the held-out half.
    present: float | None
    with_global: float | None
    with_tuned: float | None
    per_topic: bool  # whether the tuned thresholds beat the global one
    is_better: bool  # whether the advice beats the present decisions


def curve(steps: pl.DataFrame, grid: list[float]) -> pl.DataFrame:
    """One row per topic number and threshold: step, threshold, tp, fp, fn."""
    counts = steps.group_by("number", "step").agg(positives.sum(), negatives.sum())
    totals = counts.group_by("number").agg(support=positives.sum())
    thresholds = pl.DataFrame({"threshold": grid}).with_row_index("step", offset=1)
    return (
        totals.join(thresholds.cast({"step": counts["step"].dtype}), how="cross")
        .join(counts, on=["number", "step"], how="left")
        .sort("number", "step")
        .with_columns(
            tp=positives.fill_null(0).cum_sum(reverse=True).over("number"),
            fp=negatives.fill_null(0).cum_sum(reverse=True).over("number"),
        )
        .select("number", "step", "threshold", "tp", "fp", fn=pl.col("support") - tp)
    )


def advise(
    steps: pl.DataFrame,
    topics: pl.DataFrame,
    present: float,
    held_out: int,
    config: Config,
    tune: bool,
) -> Advice:
    """`topics` has number and topic, which is null for those that are only counted together.
    Without `tune`, no topic gets a threshold of its own."""
    assert config.ranking
    topics = topics.with_columns(*topic_costs(config), beta=config.beta)
    costs = topics.drop("topic")
    choosing = steps.with_columns(pl.col("positives", "negatives") * ~pl.col("held_out"))
    points = curve(choosing, config.ranking.thresholds).join(costs, on="number")
    numerator, denominator = SCORES["fbeta"]
    own, pooled = ratio(numerator, denominator), ratio(numerator.sum(), denominator.sum())
    if config.costs:
        own, pooled = -COST, -COST.sum()

    def best(merit: pl.Expr, near: float) -> pl.Expr:
        """Of equally good thresholds, the one that is the least change."""
        order = [-merit.round(12).fill_null(0), (pl.col("threshold") - near).abs(), step]
        return pl.col("step", "threshold").sort_by(order).first()

    overall = points.group_by("step", "threshold").agg(merit=pooled)
    best_step, threshold = overall.select(best(pl.col("merit"), present)).row(0)
    tuned = (
        points.filter(tp + fn >= FEWEST_POSITIVES, tune)
        .group_by("number")
        .agg(best(own, threshold))
        .join(topics.drop_nulls("topic").select("number", "topic"), on="number")
        .select("number", tuned_step="step", tuned_threshold="threshold")
    )

    judge = _Judge(
        steps.filter("held_out").join(costs, on="number").join(tuned, "number", "left"),
        config,
        held_out,
    )
    now, globally = pl.col("is_predicted"), step >= best_step
    by_topic = step >= pl.col("tuned_step").fill_null(best_step)
    per_topic = judge.beats(by_topic, globally)
    chosen = pl.col("tuned_threshold").fill_null(threshold) if per_topic else pl.lit(threshold)
    return Advice(
        "cost_per_article" if config.costs else "micro_f1" if config.beta == 1 else "micro_fbeta",
        threshold,
        topics.drop_nulls("topic")
        .join(tuned, on="number", how="left")
        .select("topic", "tuned_threshold", threshold=chosen),
        judge.value(now),
        judge.value(globally),
        judge.value(by_topic) if tune else None,
        per_topic,
        judge.beats(by_topic if per_topic else globally, now),
    )


@dataclass(frozen=True)
class _Judge:
    """Scores rules, which say which cells are predicted, on the held-out half."""

    cells: pl.DataFrame
    config: Config
    articles: int

    def _counts(self, rule: pl.Expr) -> pl.DataFrame:
        return self.cells.with_columns(
            tp=positives * rule, fp=negatives * rule, fn=positives * ~rule
        )

    def value(self, rule: pl.Expr) -> float | None:
        numerator, denominator = SCORES["fbeta"]
        value = ratio(numerator.sum(), denominator.sum())
        if self.config.costs:
            value = ratio(COST.sum(), pl.lit(self.articles))
        result: float | None = self._counts(rule).select(value).item()
        return result

    def beats(self, rule: pl.Expr, other: pl.Expr) -> bool:
        """Whether the gain is beyond the noise of the cells that change, and worth having."""
        new, old = self.value(rule), self.value(other)
        if new is None or old is None:
            return False
        if self.config.costs:
            gain, scale = old - new, pl.lit(self.articles)
            per_true, per_false = pl.col("missed_cost"), pl.col("invented_cost")
        else:
            gain, scale = new - old, SCORES["fbeta"][1].sum()
            per_true, per_false = 1 + BETA**2 - old, pl.lit(old)
        squares = (positives * per_true**2 + negatives * per_false**2) * (rule != other)
        noise = math.sqrt(self._counts(rule).select(squares.sum() / scale**2).item())
        return gain > max(_REAL * noise, _WORTH_IT * old)
