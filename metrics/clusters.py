"""Widens intervals where articles are no independent draws, as the copies of a story are not.

Articles that may go together lie in one group: that of their cluster's hash, or their day. Leaving
out each group in turn gives a variance that allows for that. This is the jackknife in its linear
form: the sum of a group's influences is how far it moves a metric. Where that variance is above the
plain one, their ratio is the `widening` of the metric's variances.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import polars as pl

from tagscore.configs.model import ALL
from tagscore.metrics import intervals
from tagscore.metrics.metric import Metric, articles, influences

GROUPS = 200  # of clusters. With 20, the variance is often wrong by half.
FEWEST_DAYS = 20
FEWEST_GROUPS = 8  # by their effective number, which is lower where they are unequal
_STANDS_IN = "micro_f1"  # for the metrics that have no influences
_SHARE = pl.col("share")
_EFFECTIVE_GROUPS = 1 / (_SHARE**2).sum()


class Draws(StrEnum):
    """What an interval takes to be independent."""

    ARTICLES = "articles"
    DAYS = "days"  # in the slice `all` only
    CLUSTERS = "clusters"


@dataclass(frozen=True)
class Groups:
    draws: Draws
    # One row per model, metric and `group`: its `share` of the articles, and its `move`.
    # A model that has none takes articles to be independent.
    moves: pl.DataFrame

    @classmethod
    def of(cls, draws: Draws, shapes: pl.DataFrame, metrics: list[Metric]) -> Self:
        """From the weighted shapes of the slice `all`, by model and `group`."""
        by_name = influences(metrics)
        moves = {name: articles * each.over("model") for name, each in by_name.items()}
        share = articles / articles.sum().over("model")
        rows = shapes.filter(articles > 0).select("model", "group", share=share, **moves)
        rows = rows.group_by("model", "group").sum()
        if draws == Draws.DAYS:
            are_enough = (pl.len() >= FEWEST_DAYS) & (_EFFECTIVE_GROUPS >= FEWEST_GROUPS)
            rows = rows.filter(are_enough.over("model"))
        index = ["model", "group", "share"]
        return cls(draws, rows.unpivot(index=index, variable_name="metric", value_name="move"))

    def against(self, reference: str) -> Self:
        """Of each model's differences from that one, on the same articles."""
        references = self.moves.filter(model=reference).select("metric", "group", other="move")
        rows = self.moves.join(references, on=["metric", "group"])
        return replace(self, moves=rows.with_columns(move=pl.col("move") - pl.col("other")))

    def widen(self, table: pl.DataFrame) -> pl.DataFrame:
        """Rows of metrics with their `variance` widened, and with `widening` and `draws`.

        With too few clusters, both numbers are null.
        """
        found = self._widenings(table.filter(slice=ALL))
        of_others = pl.col("widening")
        if self.draws == Draws.CLUSTERS:  # a jackknife by lots has allowed for them already
            of_others = pl.when(of_others.is_not_null()).then(1.0)
        stand_ins = found.filter(metric=_STANDS_IN).select("model", stand_in=of_others)
        rows = table.join(found, on=["model", "metric"], how="left", maintain_order="left")
        rows = rows.join(stand_ins, on="model", how="left", maintain_order="left")

        applies = pl.col("model").is_in(found["model"].implode())
        if self.draws == Draws.DAYS:
            applies &= pl.col("slice") == ALL
        rows = rows.with_columns(
            widening=pl.when(applies).then(pl.coalesce("widening", "stand_in")).otherwise(1.0),
            draws=pl.when(applies)
            .then(pl.lit(self.draws.value))
            .otherwise(pl.lit(Draws.ARTICLES.value)),
        )
        return rows.drop("stand_in").with_columns(pl.col("variance") * pl.col("widening"))

    def _widenings(self, whole: pl.DataFrame) -> pl.DataFrame:
        """One row per model and metric.

        What lies above 1 is estimated from few groups, and so goes by Student's t.
        """
        spreads = self.moves.group_by("model", "metric").agg(
            grouped=(pl.col("move") ** 2 / (1 - _SHARE)).sum(), groups=_EFFECTIVE_GROUPS
        )
        plain, groups = pl.col("variance"), pl.col("groups")
        ratio = (
            pl.when(plain > intervals.NO_VARIANCE).then(pl.col("grouped") / plain).fill_nan(None)
        )
        caution = (intervals.student(pl.lit(intervals.Z), groups - 1) / intervals.Z) ** 2
        widening = 1 + (ratio.fill_null(1) - 1).clip(0) * caution
        rows = spreads.join(whole, on=["model", "metric"])
        return rows.select(
            "model", "metric", widening=pl.when(groups >= FEWEST_GROUPS).then(widening)
        )


NO_GROUPS = Groups(
    Draws.ARTICLES,
    pl.DataFrame(
        schema={"model": pl.String, "metric": pl.String, "group": pl.UInt8}
        | {"share": pl.Float64, "move": pl.Float64}
    ),
)
