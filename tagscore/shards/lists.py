"""Each article's short list of topics, and the union of truth's and a model's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.shards import kernels, pair_kernels
from tagscore.shards.hashing import Numbers
from tagscore.shards.numbering import Rows

Flags = npt.NDArray[np.bool_]
Values = npt.NDArray[np.float64]

_LONG_LIST = 48  # beyond this, insertion is slower than NumPy's sort


@dataclass(frozen=True)
class Lists:
    """Items that lie end to end, article by article."""

    starts: Numbers  # where each article's begin, and the last one's end

    @classmethod
    def of(cls, sizes: npt.NDArray[Any]) -> Self:
        return cls(kernels.sum_before(sizes))

    @cached_property
    def sizes(self) -> Numbers:
        return np.diff(self.starts)

    def only(self, is_kept: Flags) -> "Lists":
        """The lists of just those items."""
        return Lists(kernels.look_up(kernels.sum_before(is_kept), self.starts))

    def articles(self) -> Numbers:
        """Each item's article."""
        return kernels.find_lists(self.starts)

    def places(self) -> Numbers:
        """Each item's place in its list, from 1."""
        items = np.arange(1, self.starts[-1] + 1, dtype=np.uint32)
        return items - kernels.look_up(self.starts, self.articles())

    def places_by(self, keys: Values) -> Numbers:
        """Each item's place in its list, from 1, if that were sorted by the keys."""
        order = np.arange(len(keys), dtype=np.uint32)
        self.sort(keys.copy(), order)
        places = np.empty_like(order)
        places[order] = self.places()
        return places

    def sums(self, topic: npt.NDArray[Any], by_topic: Values) -> Values:
        """For each list, the sum of its topics' values."""
        return kernels.sum_lists(self.starts, topic, by_topic)

    def sums_by_topic(self, topic: npt.NDArray[Any], by_list: Values, topics: int) -> Values:
        """For each of that many topics, the sum of the values of the lists that have it."""
        return kernels.sum_by_topic(self.starts, topic, by_list, topics)

    def sort(self, keys: npt.NDArray[Any], rows: Numbers) -> None:
        """Sort each list in place by its keys, keeping equal ones in order. `rows` moves along."""
        for article in np.flatnonzero(self.sizes > _LONG_LIST):
            items = slice(self.starts[article], self.starts[article + 1])
            order = keys[items].argsort(kind="stable")
            keys[items], rows[items] = keys[items][order], rows[items][order]
        kernels.sort_lists(self.starts, keys, rows)


@dataclass(frozen=True)
class Pairs:
    """A source's distinct pairs within the population, by article and topic."""

    lists: Lists
    topic: Numbers
    score: npt.NDArray[np.float64]  # empty if it has none
    bits: npt.NDArray[np.uint8]  # likewise

    @classmethod
    def none(cls, articles: int) -> Self:
        lists = Lists(np.zeros(articles + 1, np.uint32))
        return cls(lists, np.empty(0, np.uint32), np.empty(0, np.float64), np.empty(0, np.uint8))

    @cached_property
    def ranked(self) -> Numbers:
        """The pairs' numbers, with each article's by falling score and then by topic."""
        order = np.arange(len(self.topic), dtype=np.uint32)
        self.lists.sort(-self.score, order)
        return order


def find_pairs(rows: Rows, topics: int, is_counted: Flags) -> tuple[Pairs, pl.DataFrame]:
    """The pairs, and for each article its all_rows, repeated_rows and unknown_rows.

    A repeated pair keeps its highest score, and of equal ones the narrowest.
    """
    keys = pair_kernels.make_keys(rows.article, rows.topic)
    if not pair_kernels.sort_nearly_sorted(keys):  # most files have an article's rows together
        keys.sort()
    starts, topic, all_rows, repeated, unknown = pair_kernels.keep_pairs(keys, topics, is_counted)
    del keys
    score, bits = rows.score, rows.bits
    if len(score):
        score, bits = pair_kernels.best_scores(starts, topic, rows.article, rows.topic, score, bits)
    tally = {"all_rows": all_rows, "repeated_rows": repeated, "unknown_rows": unknown}
    return Pairs(Lists(starts), topic, score, bits), pl.DataFrame(tally)
