"""A source's distinct pairs, as each article's sorted list of topics.

A row's key has its article in the upper 32 bits and its topic in the lower.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.matching.lists import Flags, Lists
from tagscore.matching.numbering import Rows
from tagscore.runtime.compiling import Array, U, helper, kernel
from tagscore.shards.hashing import Numbers

_SCANNED_ITEMS = 48  # a search compares this many one by one sooner than it halves them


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

    @classmethod
    def of(cls, rows: pl.DataFrame, articles: int) -> Self:
        """From distinct rows of article and topic, in order."""
        lists = Lists.of(np.bincount(rows["article"].to_numpy(), minlength=articles))
        return replace(cls.none(articles), lists=lists, topic=rows["topic"].to_numpy(writable=True))

    def only(self, is_kept: Flags) -> "Pairs":
        kept = replace(self, lists=self.lists.only(is_kept), topic=self.topic[is_kept])
        if not len(self.score):
            return kept
        return replace(kept, score=self.score[is_kept], bits=self.bits[is_kept])

    @cached_property
    def ranked(self) -> Numbers:
        """The pairs' numbers, with each article's by falling score and then by topic."""
        order = np.arange(len(self.topic), dtype=np.uint32)
        self.lists.sort(-self.score, order)
        return order


def find_pairs(rows: Rows, topics: int, is_judged: Flags) -> tuple[Pairs, pl.DataFrame]:
    """The pairs, and for each article its all_rows, repeated_rows and unknown_rows.

    A repeated pair keeps its highest score, and of equal ones the narrowest.
    """
    keys = np.left_shift(rows.article, 32, dtype=np.uint64)
    keys |= rows.topic
    keys.sort()
    starts, topic, all_rows, repeated, unknown = _keep_pairs(keys, topics, is_judged)
    del keys
    score, bits = rows.score, rows.bits
    if len(score):
        score, bits = _best_scores(starts, topic, rows.article, rows.topic, score, bits)
    tally = {"all_rows": all_rows, "repeated_rows": repeated, "unknown_rows": unknown}
    return Pairs(Lists(starts), topic, score, bits), pl.DataFrame(tally)


@kernel
def _keep_pairs(
    keys: Array, known_topics: int, is_judged: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """From sorted keys, the distinct known topics of each counted article.

    The number `known_topics` marks an unknown topic, and the next one a row without a topic.

    Returns the lists' starts and their topics, and for every article how many rows it has, how many
    of them are repeats, and how many have an unknown topic.
    """
    articles = len(is_judged)
    starts, topics = np.zeros(articles + 1, np.uint32), np.empty(len(keys), np.uint32)
    rows, repeated = np.zeros(articles, np.uint32), np.zeros(articles, np.uint32)
    unknown = np.zeros(articles, np.uint32)
    end = U(0)
    for row, key in enumerate(keys):
        article, topic = key >> U(32), key & U(2**32 - 1)
        rows[article] += 1
        if topic >= U(known_topics):
            unknown[article] += topic == U(known_topics)
        elif row and key == keys[row - 1]:
            repeated[article] += 1
        elif is_judged[article]:
            topics[end] = topic
            end += U(1)
            starts[article + U(1)] = end
    for article in range(articles):  # an empty list ends where it starts
        starts[article + 1] = max(starts[article], starts[article + 1])
    return starts, topics[:end], rows, repeated, unknown


@helper
def _search(topics: Array, start: U, end: U, topic: np.uint32) -> U:
    """The place in a sorted list of its first item that is not below that topic, or its end."""
    while end - start > U(_SCANNED_ITEMS):
        middle = (start + end) >> U(1)
        start, end = (middle, end) if topics[middle] < topic else (start, middle)
    below = U(0)
    for item in range(start, end):  # a processor compares many of these at once
        below += U(topics[U(item)] < topic)
    return start + below


@kernel
def _best_scores(
    starts: Array, topics: Array, article: Array, topic: Array, score: Array, bits: Array
) -> tuple[Array, Array]:
    """For each item of the lists, the highest score among its rows, and that float's width.

    Of equal scores, the narrowest counts.
    """
    wider_than_any = 255
    best, best_bits = np.full(len(topics), -np.inf), np.full(len(topics), wider_than_any, np.uint8)
    for row in range(len(article)):
        start, end = U(starts[article[row]]), U(starts[U(article[row]) + U(1)])
        item = _search(topics, start, end, topic[row])
        if item == end or topics[item] != topic[row]:
            continue
        is_narrower = score[row] == best[item] and bits[row] < best_bits[item]
        if score[row] > best[item] or is_narrower:
            best[item], best_bits[item] = score[row], bits[row]
    return best, best_bits
