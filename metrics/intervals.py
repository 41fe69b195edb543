"""95% intervals, with articles as the units that are sampled.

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
_ROUNDING = 1e-30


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


def paired_variance(gap: pl.Expr) -> pl.Expr:
    """Null too if a few articles carry it all. `differing` counts the articles where models differ,
    if they differ alike there and nowhere else, and generalises that count otherwise."""
    squares = (squared("articles") * gap**2).sum()
    fourth_powers = (pl.col("fourth_articles") * gap**4).sum()  # of weight times gap
    differing = effective_size(squares, fourth_powers)
    is_sound = (squares > _ROUNDING) & is_at_least(differing, FEWEST_DIFFERING)
    return pl.when(is_sound).then(variance(gap))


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
    varies = spread > _ROUNDING + (1e-13 * value) ** 2  # more than rounding does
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
