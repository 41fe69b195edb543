"""One measure of one scope, day by day, and when its level changed."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

import numpy as np

from tagscore.inputs.days import Days
from tagscore.metrics.shifts import FEWEST_TAGS, Flags, Values

_SMOOTHING = 0.02  # of the gap between two levels, so that a level of 0 rules nothing out


class Measure(StrEnum):
    RECALL = "recall"
    PRECISION = "precision"
    TAGS = "tags"  # per article
    ARTICLES = "articles"  # per average day
    TRUTH = "truth"  # the share of the articles that have any

    @property
    def is_share(self) -> bool:
        return self in (Measure.RECALL, Measure.PRECISION)

    @property
    def needs_truth(self) -> bool:
        return self.is_share or self == Measure.TRUTH


@dataclass(frozen=True)
class Series:
    """The measure is hits over trials: true tags, predicted tags, articles or days.

    A day without trials says nothing.
    """

    measure: Measure
    first_day: date
    hits: Values
    trials: Values
    articles: Values
    labelled: Values  # articles with truth

    @classmethod
    def empty(cls, measure: Measure, first_day: date) -> "Series":
        return cls(measure, first_day, *np.zeros((4, 0)))

    def day(self, place: int) -> date:
        return self.first_day + timedelta(days=place)

    def within(self, days: Days) -> "Series":
        start = max(0, (days.first - self.first_day).days)
        kept = slice(start, max(start, (days.last - self.first_day).days + 1))
        counts = (self.hits, self.trials, self.articles, self.labelled)
        return Series(self.measure, self.day(start), *(each[kept] for each in counts))

    def on(self, day: date) -> "Series":
        return self.within(Days(day, day))

    def only(self, is_kept: Flags) -> "Series":
        return replace(self, hits=self.hits * is_kept, trials=self.trials * is_kept)

    @property
    def days(self) -> list[date]:
        """Those with trials."""
        return [self.day(place) for place in np.flatnonzero(self.trials).tolist()]

    @property
    def size(self) -> float:
        return float(self.trials.sum())

    @property
    def value(self) -> float:
        """Of all its days together. NaN if it has none."""
        return float(self.hits.sum()) / self.size if self.size else math.nan

    @property
    def trials_per_article(self) -> "Series":
        """The true tags behind a recall, or the predicted ones behind a precision."""
        return replace(self, measure=Measure.TAGS, hits=self.trials, trials=self.articles)

    def moved(self, usual: float) -> float:
        """About how many tags, or articles, there were more than usual. Negative if fewer."""
        more_hits = float(self.hits.sum()) - usual * self.size
        return -more_hits / usual if self.measure == Measure.PRECISION else more_hits

    def evidence(self, old: float, new: float) -> Values:
        """For each day, the logarithm of how much likelier the new level makes its counts."""
        old, new = old + _SMOOTHING * (new - old), new + _SMOOTHING * (old - new)
        of_hits = self.hits * math.log(new / old)
        if self.measure.is_share:
            return of_hits + (self.trials - self.hits) * math.log((1 - new) / (1 - old))
        return of_hits - self.trials * (new - old)

    def likeliest_start(self, old: float, new: float) -> date:
        """Of the new level, if that holds on its last day."""
        from_the_end = self.evidence(old, new)[::-1].cumsum()
        return self.day(len(from_the_end) - 1 - int(from_the_end.argmax()))

    def since_turning(self, old: float, new: float, needed: float) -> "Series | None":
        """Its last days, if they give that much evidence of a move from one level to the other.

        They must lie nearer to the new level, and a single day in the quarter that is nearest.
        """
        if not self.size:
            return None
        since = self.within(Days(self.likeliest_start(old, new)))
        if abs(new - old) * since.size < FEWEST_TAGS or since.evidence(old, new).sum() < needed:
            return None
        way = (since.value - old) / (new - old)
        return since if way > (0.75 if len(since.days) == 1 else 0.5) else None

    def deviance_from(self, other: "Series") -> float:
        """Of the two from the level that they would share."""
        sizes = np.array([self.size, other.size])
        hits = np.array([self.hits.sum(), other.hits.sum()])
        deviance = 0.0
        for counts in (hits, sizes - hits) if self.measure.is_share else (hits,):
            seen, expected = counts[counts > 0], (sizes * counts.sum() / sizes.sum())[counts > 0]
            deviance += 2 * float((seen * np.log(seen / expected)).sum())
        return max(0, deviance)
