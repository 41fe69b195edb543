"""Every metric for every model and slice value, and the differences between models."""

from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from tagscore.configs.model import Config
from tagscore.metrics import intervals
from tagscore.metrics.catalog import describe
from tagscore.metrics.metric import GROUP, Metric, State, articles, fn, tp

_NOTHING_SCORED = (
    *("scored_true", "scored_false", "precision_sum", "misordered"),
    *("complete", "complete_depth", "hits", "first_hits"),
)
_COUNTS = ("tp", "fp", "fn")


@dataclass(frozen=True)
class Scoring:
    """The values of the whole run that formulas use."""

    config: Config
    topics: int

    def prepare(self, state: pl.LazyFrame) -> pl.LazyFrame:
        rule = self.config.zero_division
        return state.cast({cs.integer(): pl.Float64}).with_columns(
            L=pl.lit(self.topics, pl.Float64),
            beta=pl.lit(self.config.beta, pl.Float64),
            zero=pl.lit(None if rule == "skip" else int(rule), pl.Float64),
        )


def score(
    states: dict[State, pl.LazyFrame], metrics: list[Metric], scoring: Scoring
) -> pl.DataFrame:
    """The `metrics` table. A metric appears for the models that have its state."""
    groups = states["shapes"].group_by(GROUP).agg(articles.sum()).collect().lazy()
    tables = []
    for name, state in states.items():
        own = [metric for metric in metrics if metric.formula.state == name]
        rows = scoring.prepare(state.join(groups.rename({"articles": "N"}), on=GROUP))
        values = {metric.name: metric.formula.value for metric in own}
        table = _aggregate(rows, values, "value").join(
            _aggregate(_predicting_nothing(rows), values, "empty_baseline"), on=[*GROUP, "metric"]
        )
        if spreads := {name: intervals.variance(it) for name, it in _influences(own).items()}:
            table = table.join(_aggregate(rows, spreads, "variance"), [*GROUP, "metric"], "left")
        tables.append(table)
    return (
        pl.concat(tables, how="diagonal")
        .join(groups.collect(), on=GROUP)
        .join(describe(metrics).with_row_index("order"), on="metric")
        .with_columns(pl.col("value", "empty_baseline").clip("lowest", "highest"))  # rounding
        .with_columns(intervals.around_value())
        .sort(*GROUP, "order")
    )


def compare(
    scores: pl.DataFrame, paired: pl.LazyFrame, metrics: list[Metric], scoring: Scoring
) -> pl.DataFrame:
    """The `comparisons` table: each model's value less the reference's, on the same articles."""
    reference, same = scoring.config.reference, ["slice", "slice_value", "metric"]
    own = scoring.prepare(paired).collect()
    other = own.with_columns(**{name: f"reference_{name}" for name in _COUNTS})
    spreads = []
    for name, influence in _influences(metrics).items():
        moves = [shapes.select(influence.over(GROUP)).to_series() for shapes in (own, other)]
        rows = own.select(*GROUP, "articles").with_columns(gap=moves[0] - moves[1]).lazy()
        spreads.append(
            _aggregate(rows, {name: intervals.paired_variance(pl.col("gap"))}, "variance")
        )
    return (
        scores.filter(pl.col("model") != reference)
        .drop("variance")
        .join(scores.filter(model=reference).select(*same, reference_value="value"), on=same)
        .join(pl.concat(spreads), on=[*GROUP, "metric"], how="left")
        .with_columns(
            compared_to=pl.lit(reference), difference=pl.col("value") - pl.col("reference_value")
        )
        .with_columns(intervals.around_difference())
        .sort(*GROUP, "order")
    )


def _influences(metrics: list[Metric]) -> dict[str, pl.Expr]:
    return {it.name: it.formula.influence for it in metrics if it.formula.influence is not None}


def _aggregate(rows: pl.LazyFrame, values: dict[str, pl.Expr], column: str) -> pl.DataFrame:
    floats = {name: value.cast(pl.Float64) for name, value in values.items()}
    wide = rows.group_by(GROUP).agg(**floats).collect()
    return wide.unpivot(index=GROUP, variable_name="metric", value_name=column).fill_nan(None)


def _predicting_nothing(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The same state for a tagger that predicts and scores no topic."""
    names = rows.collect_schema().names()
    if "tp" in names:
        return rows.with_columns(fn=tp + fn, tp=0.0, fp=0.0)
    return rows.with_columns(pl.lit(0.0).alias(it) for it in _NOTHING_SCORED if it in names)
