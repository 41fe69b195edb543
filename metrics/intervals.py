"""95% intervals, with articles as the units that are sampled. clusters.py widens them.

Weights enter by their squares, so that scaling them all changes nothing.
"""

import math
from statistics import NormalDist

import polars as pl

from tagscore.metrics.metric import articles, squared

Z = NormalDist().inv_cdf(0.975)
ONE_SIDED_Z = NormalDist().inv_cdf(0.95)
FEWEST_ARTICLES = 30
FEWEST_DIFFERING = 10
NO_DIFFERENCE = 1e-12  # but rounding
NO_VARIANCE = 1e-30  # likewise


def effective_size(weight: pl.Expr, squares: pl.Expr) -> pl.Expr:
    """How many equal draws are worth as much as those with this sum of weights and of squares."""
    return pl.when(squares > 0).then(weight * (weight / squares))


def is_at_least(size: pl.Expr, fewest: int) -> pl.Expr:
    """Thirty weights of 0.1 have an effective size of 30, whatever rounding makes of it."""
    return size >= fewest - 1e-6


def variance(influence: pl.Expr) -> pl.Expr:
    """The delta method, as an aggregate over shapes. Null or NaN where it is not to be trusted."""
    size = effective_size(articles.sum(), squared("articles").sum())
    squares = (squared("articles") * influence.fill_null(math.nan) ** 2).sum() * size / (size - 1)
    return pl.when(is_at_least(size, FEWEST_ARTICLES)).then(squares.replace(math.inf, None))


def paired_evidence(gap: pl.Expr) -> dict[str, pl.Expr]:
    """Aggregates over paired shapes, from how much one article of each moves a difference.

    `differing` counts the articles where the models differ, if they differ alike there and nowhere
    else. In general it says how many articles carry the variance.
    """
    squares = (squared("articles") * gap**2).sum()
    fourth_powers = (pl.col("fourth_articles") * gap**4).sum()  # of weight times gap
    differing = pl.when(squares > NO_VARIANCE).then(effective_size(squares, fourth_powers))
    return {"variance": variance(gap), "differing": differing}


def sound_variance() -> pl.Expr:
    """Of a difference, from the columns difference, variance, differing, widening and basis.

    If a few articles carry all of the variance, it is not to be trusted. It then counts as if ten
    such articles did, and only where the difference is larger than ten could have made it. So where
    all articles differ in the same way, the difference is certain. `basis` is the number of
    articles that the value rests on, for the model that has fewer.
    """
    spread, difference = pl.col("variance"), pl.col("difference")
    differing = pl.col("differing") / pl.col("widening")
    of_one_article = pl.when(spread.is_not_null()).then((spread / differing).fill_null(0))
    is_large = difference.abs() > FEWEST_DIFFERING * of_one_article.sqrt() + NO_DIFFERENCE
    return (
        pl.when(is_at_least(differing, FEWEST_DIFFERING))
        .then(spread)
        .when(is_large, is_at_least(pl.col("basis"), FEWEST_ARTICLES))
        .then(FEWEST_DIFFERING * of_one_article)
    )


def size_of(is_included: pl.Expr) -> pl.Expr:
    """The effective size of some articles, as an aggregate over shapes."""
    weight, squares = (articles * is_included).sum(), (squared("articles") * is_included).sum()
    return effective_size(weight, squares).fill_null(0)


def student(z: pl.Expr, freedom: pl.Expr) -> pl.Expr:
    """Student's t with the same tail as the normal z, by the Cornish-Fisher expansion."""
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def wilson(share: pl.Expr, trials: pl.Expr, z: float = Z) -> tuple[pl.Expr, pl.Expr]:
    pull = z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = (pull * share * (1 - share) + pull**2 / 4).sqrt() / (1 + pull)
    return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)


def around_value() -> list[pl.Expr]:
    """`lower` and `upper`, from the columns value, variance, lowest and highest.

    A bounded metric gets Wilson's interval for the number of trials that has the same variance,
    which leans away from the bounds as the metric's own sampling error does. At a bound, there is
    no such number, and it gets the normal one.
    """
    value, spread = pl.col("value"), pl.col("variance")
    lowest, width = pl.col("lowest"), pl.col("highest") - pl.col("lowest")
    share = (value - lowest) / width
    is_inside = share.is_between(0, 1, closed="none")
    ends = wilson(share, pl.when(is_inside).then(share * (1 - share) * width**2 / spread))
    reach, highest = Z * spread.sqrt(), pl.col("highest").fill_null(math.inf)
    normal = (value - reach).clip(lowest), (value + reach).clip(None, highest)
    varies = spread > NO_VARIANCE + (1e-13 * value) ** 2  # more than rounding does
    return [
        pl.when(varies).then((lowest + width * end).fill_null(plain)).alias(name)
        for name, end, plain in zip(("lower", "upper"), ends, normal, strict=True)
    ]


def around_difference() -> list[pl.Expr]:
    """`lower` and `upper`, from the columns difference, variance, lowest and highest."""
    difference, reach = pl.col("difference"), Z * pl.col("variance").sqrt()
    widest = (pl.col("highest") - pl.col("lowest")).fill_null(float("inf"))
    return [
        (difference - reach).clip(-widest, widest).alias("lower"),
        (difference + reach).clip(-widest, widest).alias("upper"),
    ]


def with_beyond_noise(comparisons: pl.DataFrame) -> pl.DataFrame:
    """From their intervals, by Holm's method over the values of each slice.

    Of 200 values in which two models are equal, ten have an interval that excludes 0. So the surest
    of m differences must hold at 5% / m, the next at 5% / (m - 1), and so on until one does not.
    """
    difference, family = pl.col("difference"), ["model", "slice", "metric"]
    nearer_end = pl.when(difference > 0).then("lower").otherwise("upper")
    z = Z * difference.abs() / (difference - nearer_end).abs()
    z = pl.when(difference.abs() > NO_DIFFERENCE).then(z).when(nearer_end.is_not_null()).then(0)
    rows = comparisons.with_row_index().with_columns(z=z)
    rows = rows.sort("z", descending=True, nulls_last=True)
    tests_left = pl.col("z").cum_count(reverse=True).over(family)
    most = rows.select(tests_left.max()).item() or 0
    limits = pl.Series([math.inf, *(-NormalDist().inv_cdf(0.025 / (m + 1)) for m in range(most))])
    holds = (pl.col("z") > pl.lit(limits).gather(tests_left)).fill_null(False)
    rows = rows.with_columns(holds=holds).with_columns(
        beyond_noise=pl.col("holds").cum_min().over(family) & pl.col("doubt").is_null()
    )
    return rows.sort("index").drop("index", "z", "holds")
