"""Finds the groups in which a model's micro F1 is low, or below that of the reference.

It names the strongest group, takes its articles out, and looks again. See docs/drilldown.md.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from tagscore.drilldown.columns import Searched
from tagscore.drilldown.groups import Codes, Condition, Group, GroupSums, members
from tagscore.matching.lists import Flags
from tagscore.metrics.intervals import FEWEST_ARTICLES
from tagscore.metrics.saddlepoint import LowTail, Values

MOST_GROUPS = 5
SMALLEST_LOSS = 0.02  # in F1
_MOST_TAGS = 0.75  # if a group has more, the search goes on inside it

# F1 is hits over tags, where hits are 2 tp, and tags 2 tp + fp + fn.
COUNTS = ("hits", "tags", "reference_hits", "reference_tags")


class Batch(NamedTuple):
    """Some articles."""

    codes: Codes
    counts: Values  # a column for each of COUNTS. Without a reference, its are 0.
    weight: Values
    true_tags: Values  # or 1 if there is none, since its false positives still vary
    inflation: Values  # of each one's variance, for the copies in its cluster

    def after(self, steps: list["Step"]) -> "Batch":
        """The articles that they leave."""
        is_left = np.ones(len(self.weight), np.bool_)
        for group, goes_inside in steps:
            is_left &= members(group, self.codes) == goes_inside
        return Batch._make(column[is_left] for column in self) if steps else self


class Step(NamedTuple):
    """A group that stood out, and on which side of it the search went on."""

    group: Group
    goes_inside: bool

    def is_repeated_by(self, group: Group) -> bool:
        """As when a fault begins between two edges, and so reaches into the next range."""
        return len(group) == len(self.group) and all(map(Condition.is_near, group, self.group))


class Sums(NamedTuple):
    """Over some articles: each a number, or an array with one for each group."""

    articles: Values
    hits: Values  # these four are weighted
    tags: Values
    reference_hits: Values
    reference_tags: Values
    squares: Values  # of the influences
    # What the sums of the influences' squares and cubes should be, up to a factor: an article
    # varies by its weight, and by its number of true tags.
    usual_squares: Values
    usual_cubes: Values

    def less(self, other: "Sums") -> "Sums":
        return Sums(*np.subtract(np.array(self).reshape(len(self), -1), other))

    def at(self, row: int) -> "Sums":
        return Sums(*(sums[row] for sums in self))

    @property
    def can_be_tested(self) -> Flags:
        return (self.articles >= FEWEST_ARTICLES) & (self.tags > 0)

    @property
    def f1(self) -> Values:
        return self.hits / self.tags

    @property
    def reference_f1(self) -> Values:
        """0 if there is no reference."""
        return self.reference_hits / np.where(self.reference_tags > 0, self.reference_tags, 1)

    @property
    def value(self) -> Values:
        return self.f1 - self.reference_f1


class Influence(NamedTuple):
    """How far an article moves the F1 of all, or the difference of two, times the model's tags."""

    f1: float
    reference_f1: float
    scale: float  # from the reference's tags to the model's

    @classmethod
    def among(cls, counts: Values) -> Self:
        """From the weighted sums of COUNTS."""
        hits, tags, reference_hits, reference_tags = counts.tolist()
        if not reference_tags:
            return cls(hits / (tags or 1), 0, 0)
        return cls(hits / (tags or 1), reference_hits / reference_tags, tags / reference_tags)

    @property
    def factors(self) -> Values:
        """Of COUNTS."""
        return np.array([1, -self.f1, -self.scale, self.scale * self.reference_f1])


class Found(NamedTuple):
    """With the numbers of all of its articles, also those that a stronger group has too."""

    group: Group
    strength: float  # as a normal z
    inside: Sums
    outside: Sums


class Outcome(NamedTuple):
    found: list[Found]
    steps: list[Step]
    tests: int  # how many groups were tested
    whole: Sums  # of all articles


@dataclass(frozen=True)
class Search:
    """For one model, or for its difference from the reference."""

    searched: list[Searched]
    read: Callable[[], Iterable[Batch]]
    is_paired: bool
    false_alarms: float  # the chance that it names any group where there is none

    def run(self, earlier: list[Step]) -> Outcome:
        """It starts with the articles that the steps of an earlier search have left."""
        first, steps = _Round(self, []), list(earlier)
        now = _Round(self, steps) if steps else first
        found: list[Found] = []
        while (row := now.strongest()) is not None:
            group, inside, outside = (
                now.table.group(row),
                first.groups.at(row),
                first.others.at(row),
            )
            is_new = not any(step.is_repeated_by(group) for step in steps if not step.goes_inside)
            if is_new and self.loss(inside, outside) > 0:
                found.append(Found(group, float(now.strength[row]), inside, outside))
            steps.append(Step(group, bool(now.groups.tags[row] > _MOST_TAGS * now.whole.tags)))
            if len(found) == MOST_GROUPS or len(steps) - len(earlier) == 2 * MOST_GROUPS:
                break
            now = _Round(self, steps)
        return Outcome(found, steps, int(first.is_tested.sum()), first.whole)

    def loss(self, inside: Sums, outside: Sums) -> Values:
        """A gain that is only smaller than elsewhere is no loss."""
        expected = np.minimum(outside.value, 0) if self.is_paired else outside.value
        return expected - inside.value


class _Round:
    """One look at the articles that some steps leave."""

    def __init__(self, search: Search, steps: list[Step]) -> None:
        def read() -> Iterator[Batch]:
            return (batch.after(steps) for batch in search.read())

        self._search = search
        counts = sum((batch.weight @ batch.counts for batch in read()), np.zeros(len(COUNTS)))
        self._influence = Influence.among(counts)
        self._histogram: Counter[float] = Counter()
        self.table = GroupSums(search.searched, len(Sums._fields))
        whole, true_tags = np.zeros(len(Sums._fields)), 0.0
        for batch in read():
            terms = self._terms(batch)
            self.table.add(batch.codes, terms)
            whole += terms.sum(axis=0)
            true_tags += batch.true_tags.sum()

        self.whole, self.groups = Sums(*whole), Sums(*self.table.by_group().T)
        self.others = self.whole.less(self.groups)
        self._usual_tags = true_tags / max(1, whole[0])
        self.is_tested = self.groups.can_be_tested & self.others.can_be_tested
        with np.errstate(divide="ignore", invalid="ignore"):
            self.strength = self._find_strengths()

    def _terms(self, batch: Batch) -> Values:
        """What each article adds to each of `Sums`. The histogram of influences gets it too."""
        influence, weight = batch.counts @ self._influence.factors, batch.weight
        values, places = np.unique(influence.round(2), return_inverse=True)
        squared_weights = np.bincount(places, weight**2)
        self._histogram.update(dict(zip(values.tolist(), squared_weights, strict=True)))
        squares = batch.inflation * weight**2
        usual_squares = squares * batch.true_tags
        columns = [np.ones(len(weight)), batch.counts * weight[:, None], squares * influence**2]
        return np.column_stack([*columns, usual_squares, usual_squares * batch.inflation * weight])

    def _find_strengths(self) -> Values:
        """0 for a group that is not tested, or that loses too little to matter."""
        values, weights = np.array(list(self._histogram)), np.array([*self._histogram.values()])
        if len(values) < 2:
            return np.zeros(len(self.is_tested))
        loss = self._search.loss(self.groups, self.others)
        error = np.sqrt(self._variance(self.groups) + self._variance(self.others))
        draws = np.minimum(self._draws(self.groups), self._draws(self.others))
        strength = LowTail.of(values, weights).strength(loss / error, draws)
        return np.where(self.is_tested & (loss >= SMALLEST_LOSS), np.nan_to_num(strength), 0)

    def _variance(self, sums: Sums) -> Values:
        """Of their value: as their size leads one to expect, or as they show, if that is more."""
        counts = np.array([sums.hits, sums.tags, sums.reference_hits, sums.reference_tags])
        shown = sums.squares - (self._influence.factors @ counts) ** 2 / sums.articles
        expected = sums.usual_squares * self.whole.squares / self.whole.usual_squares
        tags = sums.tags
        if self._search.is_paired:
            tags = (tags + self._influence.scale * sums.reference_tags) / 2
        variance: Values = np.maximum(shown, expected) / tags**2
        return variance

    def _draws(self, sums: Sums) -> Values:
        """How many usual articles would have a mean that is as skewed as theirs."""
        draws: Values = (
            sums.usual_squares * (sums.usual_squares / sums.usual_cubes) ** 2 / self._usual_tags
        )
        return draws

    def strongest(self) -> int | None:
        """The row of a group that stands out among that many, if there is one.

        Groups of one condition get half of the false alarms. A second one has to earn its place.
        """
        rows = np.arange(len(self.strength))
        best = None
        for of_kind in np.split(rows, [self.table.singles]):
            if tests := int(self.is_tested[of_kind].sum()):
                row = int(of_kind[self.strength[of_kind].argmax()])
                bar = -NormalDist().inv_cdf(self._search.false_alarms / 2 / tests)
                if best is not None:
                    bar = max(bar, math.sqrt(self.strength[best] ** 2 + 2 * math.log(tests)))
                if self.strength[row] > bar:
                    best = row
        return best
