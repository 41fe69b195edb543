"""What a dataset is like: how many topics its articles have, how varied and how imbalanced."""

import math
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.metrics.metric import articles, ratio

Values = npt.NDArray[np.float64]

IRLBL = ratio(articles.max(), articles)
_ROUNDING = 1e-12  # equally frequent topics have a SCUMBLE of exactly 0


@dataclass(frozen=True)
class Moments:
    """Of values over articles. Adding them loses no precision to cancellation."""

    count: int = 0
    mean: float = 0
    squares: float = 0  # of the distances from the mean

    @classmethod
    def of(cls, values: Values, times: npt.NDArray[np.int64]) -> "Moments":
        """Each value counts that many times."""
        count = int(times.sum())
        mean = float((times * values).sum()) / count if count else 0
        return cls(count, mean, float((times * (values - mean) ** 2).sum()))

    def __add__(self, other: "Moments") -> "Moments":
        count, gap = self.count + other.count, other.mean - self.mean
        share = other.count / count if count else 0
        squares = self.squares + other.squares + gap**2 * self.count * share
        return Moments(count, self.mean + gap * share, squares)

    @property
    def variation(self) -> float | None:
        """The sample standard deviation as a share of the mean."""
        if self.count < 2 or not self.mean:
            return None
        return math.sqrt(self.squares / (self.count - 1)) / self.mean


@dataclass(frozen=True)
class Variety:
    """How varied some labelsets are. Adding is right only for sets that the two do not share."""

    distinct: int = 0
    seen_once: int = 0
    most_frequent: int = 0  # the articles that have the commonest set

    def __add__(self, other: "Variety") -> "Variety":
        return Variety(
            self.distinct + other.distinct,
            self.seen_once + other.seen_once,
            max(self.most_frequent, other.most_frequent),
        )


@dataclass(frozen=True)
class Labelsets:
    """One source's non-empty labelsets."""

    variety: Variety
    scumble: Moments
    topics: pl.DataFrame  # topic, articles, irlbl, scumble


def scumble(sizes: npt.NDArray[np.uint32], irlbl_sums: Values, log_sums: Values) -> Values:
    """For each labelset: 1 less the geometric over the arithmetic mean of its topics' IRLbl."""
    values = 1 - np.exp(log_sums / sizes) / (irlbl_sums / sizes)
    return np.where(values > _ROUNDING, values, 0)


def dataset_traits(sets: Labelsets, population: int) -> dict[str, float | None]:
    empty, topics = population - sets.scumble.count, sets.topics.height
    cardinality = float(sets.topics["articles"].sum()) / population
    irlbl = sets.topics["irlbl"].drop_nulls()
    imbalance = Moments.of(irlbl.to_numpy(), np.ones(len(irlbl), np.int64))
    scumbles = sets.scumble + Moments(empty)
    variety = sets.variety
    if empty:
        variety += Variety(distinct=1, seen_once=int(empty == 1), most_frequent=empty)
    return {
        "articles": population,
        "topics": topics,
        "empty_articles": empty,
        "cardinality": cardinality,
        "density": cardinality / topics if topics else None,
        "labelsets": variety.distinct,
        "single_labelsets": variety.seen_once,
        "max_labelset_frequency": variety.most_frequent,
        "mean_ir": imbalance.mean or None,
        "max_ir": irlbl.to_frame().max().item(),
        "cvir": imbalance.variation,
        "scumble": scumbles.mean,
        "scumble_cv": scumbles.variation,
    }


def agreement(ratings: pl.Expr, yes: pl.Expr, discord: pl.Expr) -> pl.Expr:
    """Krippendorff's alpha of cells that several raters judged: 1 if they agree, and 0 by chance.

    For a cell to which k of m raters said yes, those three add m, k and k (m - k) / (m - 1).
    """
    ratings, yes = ratings.cast(pl.Float64), yes.cast(pl.Float64)
    return 1 - ratio((ratings - 1) * discord, yes * (ratings - yes))
