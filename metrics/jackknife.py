"""Variances for the metrics that the delta method does not serve.

The hash of its id puts each article in one of 20 lots. A metric is worked out again without each
lot in turn, and those values lie the further apart, the less sure it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from tagscore.metrics import intervals
from tagscore.metrics.metric import LISTED_WEIGHT, Metric, estimated, squared
from tagscore.metrics.scorecard import Scoring, aggregate

LOTS, LOT = 20, "lot"
FEWEST_DIFFERING_LOTS = 8  # ten articles fall into about this many
_T = 2.093024054408  # Student's t at 97.5%, with LOTS - 1 degrees of freedom
_ROWS_AT_A_TIME = 200_000
_ROUNDING = 1e-12
_KEY = ["model", "metric", LOT]

# By model, metric and lot: the metric `without` the lot's articles, and `within` them alone.
REPLICATES = pl.Schema(
    {"model": pl.String, "metric": pl.String, LOT: pl.UInt8}
    | {"without": pl.Float64, "within": pl.Float64}
)


@dataclass(frozen=True)
class LotSums:
    """A state's weighted sums for the slice `all`: one row per model, lot and value of its keys."""

    rows: pl.LazyFrame
    keys: Sequence[str]
    sums: Sequence[str]


def weigh_lots(shapes: pl.LazyFrame) -> pl.DataFrame:
    """From the shapes by lot: model, lot, N and all_listed, for models with enough articles."""
    lots = shapes.group_by("model", LOT).agg(
        N=estimated("articles").sum(),
        all_listed=LISTED_WEIGHT.sum(),
        squares=squared("articles").sum(),
    )
    size = intervals.effective_size(pl.sum("N"), pl.sum("squares")).over("model")
    is_large = intervals.is_at_least(size, intervals.FEWEST_ARTICLES)
    return lots.filter(is_large).drop("squares").collect()


def replicate(
    state: LotSums, weights: pl.DataFrame, metrics: list[Metric], scoring: Scoring
) -> pl.DataFrame:
    """The REPLICATES of metrics on that state. `weights` is from `weigh_lots`."""
    values = {metric.name: metric.formula.value for metric in metrics}
    whole = state.rows.group_by("model", *state.keys).agg(pl.sum(*state.sums)).collect()
    whole_weights = weights.group_by("model").agg(pl.sum("N", "all_listed"))
    every_lot = pl.int_range(LOTS, dtype=pl.UInt8, eager=True).to_frame(LOT)

    tables = [pl.DataFrame(schema=REPLICATES)]
    for lots in every_lot.iter_slices(1 + _ROWS_AT_A_TIME // (1 + whole.height)):
        within = state.rows.filter(pl.col(LOT).is_in(lots[LOT].to_list())).collect()
        without = _leave_out(within, whole, lots, state.keys, state.sums)
        without_weights = _leave_out(weights, whole_weights, lots, [], ["N", "all_listed"])
        parts = [
            rows.join(sizes, on=["model", LOT]).lazy().with_columns(part=pl.lit(part))
            for part, rows, sizes in (
                ("without", without, without_weights),
                ("within", within, weights),
            )
        ]
        rows = scoring.prepare(pl.concat(parts, how="diagonal"))
        found = aggregate(rows, values, "value", by=["model", LOT, "part"]).cast({LOT: pl.UInt8})
        tables.append(found.pivot("part", ["without", "within"], index=_KEY, values="value"))
    return pl.concat(tables, how="diagonal")


def _leave_out(
    by_lot: pl.DataFrame,
    whole: pl.DataFrame,
    lots: pl.DataFrame,
    keys: Sequence[str],
    sums: Sequence[str],
) -> pl.DataFrame:
    """For each of the lots, the sums of all others.

    `whole` must have been added up from `by_lot`: what only one lot has then comes to exactly 0.
    """
    rows = whole.join(lots, how="cross").join(by_lot, on=["model", LOT, *keys], how="left")
    rest = [pl.col(name) - pl.col(f"{name}_right").fill_null(0) for name in sums]
    return rows.select("model", LOT, *keys, *rest)


def variances(replicates: pl.DataFrame) -> pl.DataFrame:
    """One row per model and metric."""
    return replicates.group_by("model", "metric").agg(variance=_variance(pl.col("without")))


def paired_variances(replicates: pl.DataFrame, model: str, reference: str) -> pl.DataFrame:
    """Of the model's differences from the reference. Null if they differ in few lots."""
    references = replicates.filter(model=reference).drop("model")
    pairs = replicates.filter(model=model).join(references, on=["metric", LOT], suffix="_reference")
    gap = pl.col("without") - pl.col("without_reference")
    own, other = pl.col("within"), pl.col("within_reference")
    differs = ((own - other).abs() > _ROUNDING).fill_null(own.ne_missing(other))
    is_sound = differs.sum() >= FEWEST_DIFFERING_LOTS
    return pairs.group_by("model", "metric").agg(variance=pl.when(is_sound).then(_variance(gap)))


def _variance(without: pl.Expr) -> pl.Expr:
    """Widened from Student's t to the normal distribution, which all intervals go by."""
    spread = (LOTS - 1) * without.var(ddof=0) * (_T / intervals.Z) ** 2
    return pl.when(without.count() == LOTS).then(spread)
