"""Every metric for every model and slice value, and the differences between models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl
import polars.selectors as cs

from tagscore.configs.model import ALL, Config
from tagscore.metrics import intervals
from tagscore.metrics.catalog import describe
from tagscore.metrics.clusters import NO_GROUPS, Groups
from tagscore.metrics.metric import (
    ALL_LISTED,
    GROUP,
    LISTED,
    Metric,
    N,
    estimated,
    influences,
    weighted,
)
from tagscore.metrics.sets import VERIFIED_SHARE
from tagscore.metrics.topics import topic_costs

_ROUNDING = 1e-6
_METRICS_AT_A_TIME = 100  # each may take a column beside all rows, and `k` may make thousands


@dataclass(frozen=True)
class Scoring:
    """The values of the whole run that formulas use."""

    config: Config
    topics: int
    own_topics: Mapping[str, int] = field(default_factory=dict)  # by model, if it has fewer
    listed: pl.Series | None = None  # the topics, if sums may also have made-up ones

    @property
    def is_listed(self) -> pl.Expr:
        if self.listed is None:
            return pl.lit(True)
        return pl.col("topic").is_in(self.listed.implode()).fill_null(True)

    def prepare(self, sums: pl.LazyFrame) -> pl.LazyFrame:
        """A state's sums as floats, with L, beta and zero, and with the costs of their topics."""
        rule = self.config.zero_division
        columns = sums.collect_schema()
        if "topic" in columns:
            sums = sums.with_columns(topic_costs(self.config), is_listed=self.is_listed)
        if "topic" in columns and "model" in columns:
            own = pl.col("model").replace_strict(
                self.own_topics, default=self.topics, return_dtype=pl.Int64
            )
            sums = sums.with_columns(own_topics=own)
        is_masked = self.config.is_masked
        if "listed" in columns:
            sums = sums.with_columns(
                listed=LISTED if is_masked else pl.lit(self.topics),
                is_checked=LISTED > 0 if is_masked else True,
            )
        if "N" in columns and not is_masked:
            sums = sums.with_columns(all_listed=N * self.topics)
        return sums.cast({cs.integer(): pl.Float64}).with_columns(
            L=pl.lit(self.topics, pl.Float64),
            beta=pl.lit(self.config.beta, pl.Float64),
            zero=pl.lit(None if rule == "skip" else int(rule), pl.Float64),
        )


@dataclass(frozen=True)
class StateSums:
    """A state's weighted sums, and how its columns would be for a model that predicts nothing."""

    rows: pl.LazyFrame
    without_predictions: Mapping[str, pl.Expr | int]


def score(
    states: dict[str, StateSums],
    sizes: pl.DataFrame,
    metrics: list[Metric],
    scoring: Scoring,
    jackknifed: pl.DataFrame | None = None,
    groups: Groups = NO_GROUPS,
) -> pl.DataFrame:
    """The rows of `metrics`. A metric appears for each model and slice value in its state.

    `sizes` has the articles of each model and slice value, and their weight. Where that is 0, or
    a mask lists no cell, nothing has a value. `jackknifed` has variances by model and metric, for
    the slice `all`.
    """
    tables, weights = [], sizes.lazy().select(*GROUP, ALL_LISTED, N=estimated("articles"))
    for name, state in states.items():
        of_state = [metric for metric in metrics if metric.formula.state == name]
        rows = state.rows.join(weights, on=GROUP)
        empty = rows.with_columns(**state.without_predictions)
        tables.append(_score_state(scoring.prepare(rows), scoring.prepare(empty), of_state))
    table = pl.concat(tables, how="diagonal").join(sizes, on=GROUP)
    table = groups.widen(_with_variances(table, jackknifed))
    has_value = estimated("articles") > 0
    if scoring.config.is_masked:
        has_value &= (ALL_LISTED > 0) | (pl.col("metric") == VERIFIED_SHARE.name)
    table = table.with_columns(pl.when(has_value).then(pl.col("value", "empty_baseline")))
    table = _within_range(table.join(describe(metrics).with_row_index("order"), on="metric"))
    return table.with_columns(intervals.around_value()).sort(*GROUP, "order")


def _with_variances(table: pl.DataFrame, jackknifed: pl.DataFrame | None) -> pl.DataFrame:
    if jackknifed is None:
        return table
    of_all = jackknifed.with_columns(slice=pl.lit(ALL))
    return table.update(of_all, on=["model", "slice", "metric"])


def _within_range(table: pl.DataFrame) -> pl.DataFrame:
    """Rounding may take a value just past its metric's range. Any more is a wrong declaration."""
    values = pl.col("value", "empty_baseline")
    clipped = values.clip("lowest", "highest")
    beyond = table.filter(pl.any_horizontal((values - clipped).abs() > _ROUNDING))
    if beyond.height:
        raise ValueError(
            f"The metric {beyond['metric'][0]} leaves its `range`. Declare a wider one."
        )
    return table.with_columns(clipped)


def _score_state(rows: pl.LazyFrame, empty: pl.LazyFrame, metrics: list[Metric]) -> pl.DataFrame:
    key = [*GROUP, "metric"]
    values = {metric.name: metric.formula.value for metric in metrics}
    table = aggregate(rows, values, "value")
    table = table.join(aggregate(empty, values, "empty_baseline"), on=key)
    variances = {
        name: intervals.variance(influence) for name, influence in influences(metrics).items()
    }
    if variances:
        table = table.join(aggregate(rows, variances, "variance"), on=key, how="left")
    return table


def beside(scores: pl.DataFrame, model: str, reference: str) -> pl.DataFrame:
    """The model's rows of `score`, each with the `reference_value`."""
    same = ["slice", "slice_value", "metric"]
    references = scores.filter(model=reference).select(*same, reference_value="value")
    return scores.filter(model=model).join(references, on=same)


def compare(
    pairs: pl.DataFrame,
    paired: pl.LazyFrame,
    metrics: list[Metric],
    scoring: Scoring,
    jackknifed: pl.DataFrame | None = None,
    groups: Groups = NO_GROUPS,
) -> pl.DataFrame:
    """The rows of `comparisons`, from those of `beside` and the same articles' paired shapes."""
    shapes = scoring.prepare(paired.with_columns(weighted("articles"))).collect()
    has_influences = pl.col("metric").is_in([*influences(metrics)])
    return (
        pairs.drop("variance", "widening", "draws")
        .join(_paired_evidence(shapes, metrics), on=[*GROUP, "metric"], how="left")
        .pipe(_with_variances, jackknifed)
        .pipe(groups.widen)
        .with_columns(
            compared_to=pl.lit(scoring.config.reference),
            difference=pl.col("value") - pl.col("reference_value"),
        )
        .with_columns(
            variance=pl.when(has_influences).then(intervals.sound_variance()).otherwise("variance")
        )
        .with_columns(intervals.around_difference())
        .sort(*GROUP, "order")
    )


def _paired_evidence(shapes: pl.DataFrame, metrics: list[Metric]) -> pl.DataFrame:
    """An article moves a difference by its influence on the model, less that on the reference."""
    shapes = shapes.sort(GROUP).with_columns(group=pl.struct(GROUP).rle_id())
    as_reference = shapes.with_columns(tp="reference_tp", fp="reference_fp", fn="reference_fn")
    sizes = (intervals.size_of(pl.col(name)) for name in ("bears", "bears_on_reference"))
    evidence = intervals.paired_evidence(pl.col("gap")) | {"basis": pl.min_horizontal(sizes)}
    tables = []
    for metric in metrics:
        influence, rests_on = metric.formula.influence, metric.formula.rests_on
        if influence is None:
            continue
        own, other = (
            rows.with_columns(move=influence.over("group"), bears=rests_on)
            for rows in (shapes, as_reference)
        )
        gaps = own.with_columns(gap=own["move"] - other["move"], bears_on_reference=other["bears"])
        tables.append(gaps.group_by(GROUP).agg(**evidence).with_columns(metric=pl.lit(metric.name)))
    return pl.concat(tables).fill_nan(None)


def aggregate(
    rows: pl.LazyFrame, values: dict[str, pl.Expr], column: str, by: Sequence[str] = GROUP
) -> pl.DataFrame:
    """One row per group and metric, with its value in that column."""
    floats = [value.cast(pl.Float64).alias(name) for name, value in values.items()]
    tables = []
    for start in range(0, len(floats), _METRICS_AT_A_TIME):
        wide = rows.group_by(by).agg(floats[start : start + _METRICS_AT_A_TIME]).collect()
        tables.append(wide.unpivot(index=by, variable_name="metric", value_name=column))
    return pl.concat(tables).fill_nan(None)
