"""Threshold curves, and advice that is chosen on half of the articles and judged on the rest."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from tagscore.configs.model import Config
from tagscore.metrics.intervals import effective_size, is_at_least
from tagscore.metrics.metric import BETA, estimated, fn, ratio, squared, weighted
from tagscore.metrics.sets import COST, RATIOS
from tagscore.metrics.topics import topic_costs

FEWEST_POSITIVES = 20  # in the choosing half, for a topic to get a threshold of its own
_REAL = 3  # standard errors; cells of one article are not independent, hence more than 2
_WORTH_IT = 0.002  # as a share of the objective

positives, negatives, step = estimated("positives"), estimated("negatives"), pl.col("step")
CELL_SUMS = cs.ends_with("positives", "negatives")


@dataclass(frozen=True)
class Steps:
    """One model's cells by step. A cell at step s passes the grid's first s thresholds."""

    # One row per topic number, half (`held_out`), step and present decision (`is_predicted`),
    # with its true cells (`positives`) and its false ones (`negatives`), plain and weighted.
    cells: pl.DataFrame
    topics: pl.DataFrame  # number and topic; a null topic stands for those without a curve
    held_out_weight: float  # of the articles in that half
    widening: float = 1  # of variances, by clusters


class Change(NamedTuple):
    """Of a metric on the held-out half, if the advice is followed."""

    before: float | None
    after: float | None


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
    precision: Change
    recall: Change
    steps: pl.DataFrame  # the advice once more: number, advised_step

    @property
    def gains(self) -> bool:
        """Over the present decisions, if only by chance. Those may use thresholds off the grid."""
        advised = self.with_tuned if self.per_topic else self.with_global
        if advised is None or self.present is None:
            return False
        is_a_cost = self.objective == "cost_per_article"
        return advised < self.present if is_a_cost else advised > self.present


def curve(cells: pl.DataFrame, grid: list[float]) -> pl.LazyFrame:
    """One row per topic number and threshold: step, threshold, and tp, fp and fn, also weighted."""
    counts = cells.lazy().group_by("number", "step").agg(CELL_SUMS.sum())
    totals = counts.group_by("number").agg(support=pl.sum("positives"), weight=positives.sum())
    thresholds = pl.LazyFrame({"threshold": grid}).with_row_index("step", offset=1)
    passing = {
        prefix + name: pl.col(prefix + kind).fill_null(0).cum_sum(reverse=True).over("number")
        for prefix in ("", "estimated_", "squared_")
        for name, kind in (("tp", "positives"), ("fp", "negatives"))
    }
    missed_weight = (pl.col("weight") - estimated("tp")).clip(0)
    return (
        totals.join(thresholds.cast({"step": cells["step"].dtype}), how="cross")
        .join(counts, on=["number", "step"], how="left")
        .sort("number", "step")
        .select("number", "step", "threshold", "support", "weight", **passing)
        .with_columns(fn=pl.col("support") - pl.col("tp"))
        .with_columns(estimated_fn=pl.when(fn > 0).then(missed_weight).otherwise(0))
        .drop("support", "weight")
    )


def advise(
    steps: Steps, grid: list[float], present: float, config: Config, tune_topics: bool
) -> Advice:
    """Choose thresholds on one half of the articles, and judge them on the other.

    `present` is today's threshold. Without `tune_topics`, no topic gets a threshold of its own.
    """
    costs = _costs(steps, config)
    named = steps.topics.drop_nulls("topic")
    choosing = _choosing_half(steps.cells)
    counts = weighted("tp", "fp", "fn")
    points = curve(choosing, grid).select("number", "step", "threshold", *counts).collect()
    points = points.join(costs, on="number")
    best_step, threshold = _best_for_all(points, present, config)
    tunable = _common_topics(choosing, named) if tune_topics else named.clear()
    tuned = _best_by_topic(points.join(tunable, on="number", how="semi"), threshold, config)

    judge = _Judge.of(steps, tuned, config)
    present_rule = pl.col("is_predicted")
    global_rule = step >= best_step
    tuned_rule = step >= pl.col("tuned_step").fill_null(best_step)
    per_topic = judge.beats(tuned_rule, global_rule)

    chosen = pl.col("tuned_threshold").fill_null(threshold) if per_topic else pl.lit(threshold)
    advised_step = pl.col("tuned_step").fill_null(best_step) if per_topic else pl.lit(best_step)
    advised_rule = step >= advised_step
    topics = steps.topics.join(tuned, on="number", how="left")
    return Advice(
        objective=objective(config),
        threshold=threshold,
        topics=topics.drop_nulls("topic").select("topic", "tuned_threshold", threshold=chosen),
        present=judge.value(present_rule),
        with_global=judge.value(global_rule),
        with_tuned=judge.value(tuned_rule) if tune_topics else None,
        per_topic=per_topic,
        is_better=judge.beats(advised_rule, present_rule),
        precision=judge.change("precision", present_rule, advised_rule),
        recall=judge.change("recall", present_rule, advised_rule),
        steps=topics.select("number", advised_step=advised_step),
    )


def held_out_value(steps: Steps, advice: Advice | None, config: Config) -> float | None:
    """The objective on the held-out half: with that advice, or else with the present decisions."""
    if advice is None:
        return _Judge.of(steps, steps.topics, config).value(pl.col("is_predicted"))
    return _Judge.of(steps, advice.steps, config).value(step >= pl.col("advised_step"))


def _costs(steps: Steps, config: Config) -> pl.DataFrame:
    return steps.topics.select("number", *topic_costs(config), beta=pl.lit(config.beta))


def objective(config: Config) -> str:
    """The metric that advice improves."""
    if config.costs:
        return "cost_per_article"
    return "micro_f1" if config.beta == 1 else "micro_fbeta"


def _choosing_half(cells: pl.DataFrame) -> pl.DataFrame:
    """Held-out cells count as none. Their rows stay, so that every topic has a curve."""
    return cells.with_columns(CELL_SUMS * ~pl.col("held_out"))


def _common_topics(cells: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    """Those of the topics that have enough true tags for a threshold of their own."""
    size = effective_size(positives.sum(), squared("positives").sum())
    sizes = cells.group_by("number").agg(is_common=is_at_least(size, FEWEST_POSITIVES))
    return topics.join(sizes.filter("is_common"), on="number", how="semi")


def _best_for_all(points: pl.DataFrame, present: float, config: Config) -> tuple[int, float]:
    """The step and threshold that serve all topics together best."""
    numerator, denominator = RATIOS["fbeta"]
    merit = -COST.sum() if config.costs else ratio(numerator.sum(), denominator.sum())
    pooled = points.group_by("step", "threshold").agg(merit=merit)
    best_step, threshold = pooled.select(_best_point(pl.col("merit"), near=present)).row(0)
    return best_step, threshold


def _best_by_topic(points: pl.DataFrame, threshold: float, config: Config) -> pl.DataFrame:
    """One row per topic: number, tuned_step, tuned_threshold."""
    merit = -COST if config.costs else ratio(*RATIOS["fbeta"])
    best = points.group_by("number").agg(_best_point(merit, near=threshold))
    return best.select("number", tuned_step="step", tuned_threshold="threshold")


def _best_point(merit: pl.Expr, near: float) -> pl.Expr:
    """The step and threshold with the most merit. Of equal ones, that which is the least change."""
    order = [-merit.round_sig_figs(12).fill_null(0), (pl.col("threshold") - near).abs(), step]
    return pl.col("step", "threshold").sort_by(order).first()


@dataclass(frozen=True)
class _Judge:
    """Scores rules, which say which cells are predicted, on the held-out half."""

    cells: pl.DataFrame
    config: Config
    weight: float  # of its articles
    widening: float

    @classmethod
    def of(cls, steps: Steps, by_number: pl.DataFrame, config: Config) -> "_Judge":
        """Rules may use the columns of `by_number`."""
        cells = steps.cells.filter("held_out").join(_costs(steps, config), on="number")
        cells = cells.join(by_number, on="number", how="left")
        return cls(cells, config, steps.held_out_weight, steps.widening)

    def _counts(self, rule: pl.Expr) -> pl.DataFrame:
        return self.cells.with_columns(
            tp=positives * rule, fp=negatives * rule, fn=positives * ~rule
        )

    def value(self, rule: pl.Expr) -> float | None:
        numerator, denominator = RATIOS["fbeta"]
        value = ratio(numerator.sum(), denominator.sum())
        if self.config.costs:
            value = ratio(COST.sum(), pl.lit(self.weight))
        result: float | None = self._counts(rule).select(value).item()
        return result

    def change(self, name: str, before: pl.Expr, after: pl.Expr) -> Change:
        """Of that ratio, pooled over all topics."""
        numerator, denominator = RATIOS[name]
        value = ratio(numerator.sum(), denominator.sum())
        return Change(*(self._counts(rule).select(value).item() for rule in (before, after)))

    def beats(self, rule: pl.Expr, other: pl.Expr) -> bool:
        """Whether the gain is beyond the noise of the cells that change, and worth having."""
        new, old = self.value(rule), self.value(other)
        if new is None or old is None:
            return False
        if self.config.costs:
            gain, scale = old - new, pl.lit(self.weight)
            per_true, per_false = pl.col("missed_cost"), pl.col("invented_cost")
        else:
            gain, scale = new - old, RATIOS["fbeta"][1].sum()
            per_true, per_false = 1 + BETA**2 - old, pl.lit(old)
        squares = squared("positives") * per_true**2 + squared("negatives") * per_false**2
        variance = (squares * (rule != other)).sum() / scale**2
        noise = math.sqrt(self._counts(rule).select(variance).item() * self.widening)
        return gain > _REAL * noise and gain > _WORTH_IT * old
