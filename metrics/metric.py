"""What a metric is, and the words that its formula is written in."""

from dataclasses import dataclass

import polars as pl

GROUP = ["model", "slice", "slice_value"]

# Columns of the states, as floats. In a formula, every sum is weighted.
tp, fp, fn, articles = pl.col("tp"), pl.col("fp"), pl.col("fn"), pl.col("articles")

# Values of the run. ZERO is what 0/0 counts as, and null for `zero_division: skip`.
N, L, BETA, ZERO = pl.col("N"), pl.col("L"), pl.col("beta"), pl.col("zero")
OWN_TOPICS = pl.col("own_topics")  # L, less the topics that only other models mention
IS_LISTED = pl.col("is_listed")  # of a topic. One that a model made up is in no average over them.

# The cells that are judged: of an article, and of all. Without a mask, those are L and N L.
LISTED, ALL_LISTED = pl.col("listed"), pl.col("all_listed")
IS_CHECKED = pl.col("is_checked")  # of an article. Under a mask, one without listed cells is not.


@dataclass(frozen=True)
class Formula:
    """An aggregate over one state's rows for a model and slice value.

    `influence` is how much one article of each shape moves the value. It gives the intervals.
    `rests_on` says whether an article of that shape bears on the value at all.
    """

    state: str  # its name in tagscore/states/catalog.py
    value: pl.Expr
    influence: pl.Expr | None = None
    rests_on: pl.Expr | None = None


@dataclass(frozen=True)
class Metric:
    """One declaration, which the tables, the report, gates, the docs and the tests all read."""

    name: str
    title: str
    description: str
    higher_is_better: bool | None
    formula: Formula
    range: tuple[float, float | None] = (0, 1)
    needs_truth: bool = True
    is_estimate: bool = True  # else it is a fact about these very articles, and has no interval


def influences(metrics: list[Metric]) -> dict[str, pl.Expr]:
    """By name, of the metrics that have them."""
    found = {metric.name: metric.formula.influence for metric in metrics}
    return {name: influence for name, influence in found.items() if influence is not None}


def estimated(name: str) -> pl.Expr:
    """A state's sum in which each article counts by its weight."""
    return pl.col(f"estimated_{name}")


def squared(name: str) -> pl.Expr:
    """A state's sum in which each article counts by the square of its weight."""
    return pl.col(f"squared_{name}")


estimated_support = estimated("tp") + estimated("fn")
LISTED_WEIGHT = estimated("articles") * LISTED  # of a row of shapes


def weighted(*names: str) -> list[pl.Expr]:
    """Those sums' weighted twins, to take their place."""
    return [estimated(name).alias(name) for name in names]


def ratio(numerator: pl.Expr, denominator: pl.Expr) -> pl.Expr:
    """Null for 0/0."""
    return pl.when(denominator != 0).then(numerator / denominator)


def or_zero(value: pl.Expr) -> pl.Expr:
    """An aggregate that follows `zero_division` where it is undefined."""
    return value.fill_null(ZERO.first())


def total(per_article: pl.Expr) -> pl.Expr:
    """The sum over all articles, each of which has its shape's value."""
    return (articles * per_article).sum()


def pooled(numerator: pl.Expr, denominator: pl.Expr) -> Formula:
    """A ratio of two sums over articles."""
    value = ratio(total(numerator), total(denominator))
    influence = (numerator - value * denominator) / total(denominator)
    return Formula("shapes", or_zero(value), influence, rests_on=denominator > 0)


def mean_over_articles(value: pl.Expr) -> Formula:
    """Articles for which the value is null are left out."""
    return pooled(value.cast(pl.Float64).fill_null(0), value.is_not_null().cast(pl.Float64))
