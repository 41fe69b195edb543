"""The cells of the N x L matrix that are true or that a model mentions. No other is made."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.matching.lists import Flags, Lists
from tagscore.matching.pairs import Pairs
from tagscore.runtime.compiling import Array, U, kernel
from tagscore.runtime.series import starts_run
from tagscore.shards.hashing import Numbers

MOST_CONFUSED = 20  # of an article's missed topics, and of its invented ones
_PAIRS_AT_A_TIME = 400_000
_WIDTHS = {16: np.float16, 32: np.float32, 64: np.float64}


@dataclass(frozen=True)
class Cells:
    """By article and topic. The mentioned ones are the model's pairs, in the same order."""

    lists: Lists
    article: Numbers
    topic: Numbers
    is_true: Flags
    is_mentioned: Flags

    def spread(self, by_pair: npt.NDArray[Any]) -> npt.NDArray[Any]:
        """A value for each cell, from one for each of the model's pairs. The others get zero."""
        values = np.zeros(len(self.topic), by_pair.dtype)
        values[self.is_mentioned] = by_pair
        return values


def match(truth: Pairs, model: Pairs) -> Cells:
    lists = truth.lists.starts, truth.topic, model.lists.starts, model.topic
    starts, *columns = _merge_lists(*lists)
    return Cells(Lists(starts), *columns)


def are_among(pairs: Pairs, others: Pairs) -> Flags:
    """Whether each of the pairs is one of the others."""
    cells = match(others, pairs)
    return cells.is_true[cells.is_mentioned]


def passes(pairs: Pairs, thresholds: npt.NDArray[np.float64]) -> Flags:
    """Whether each pair's score reaches the threshold of its topic."""
    passed = np.zeros(len(pairs.topic), np.bool_)
    for bits in _widths(pairs):
        bars = _narrowed(thresholds, bits).take(pairs.topic)
        passed |= (pairs.bits == bits) & (pairs.score >= bars)
    return passed


def among_best(pairs: Pairs, is_candidate: Flags, most: int) -> Flags:
    """Whether each pair is a candidate, and among that many best ones of its article."""
    ranked = pairs.ranked
    in_order = is_candidate.take(ranked)
    is_best = np.zeros(len(ranked), np.bool_)
    is_best[ranked[in_order]] = pairs.lists.only(in_order).places() <= most
    return is_best


def grid_steps(pairs: Pairs, grid: list[float]) -> npt.NDArray[np.uint16]:
    """How many of the grid's thresholds each pair's score reaches."""
    steps = np.zeros(len(pairs.topic), np.uint16)
    for bits in _widths(pairs):
        reached = _count_reached(_narrowed(np.array(grid), bits), pairs.score)
        np.copyto(steps, reached, where=pairs.bits == bits)
    return steps


def _widths(pairs: Pairs) -> list[int]:
    return [bits for bits in _WIDTHS if (pairs.bits == bits).any()]


def _narrowed(thresholds: npt.NDArray[np.float64], bits: int) -> npt.NDArray[np.float64]:
    """Thresholds as a file of that width would store them, so that float32 0.7 passes 0.7."""
    with np.errstate(over="ignore"):
        return thresholds.astype(_WIDTHS[bits]).astype(np.float64)


def true_ranks(pairs: Pairs, is_true: Flags) -> pl.DataFrame:
    """One row per true one of the pairs, with where it stands among those of its article.

    `position` is its place among all of them, and `hit` among the true ones. `depth` counts those
    that score at least as high, and `true_above` the true ones of these.
    """
    score, is_true = pairs.score.take(pairs.ranked), is_true.take(pairs.ranked)
    rows = np.flatnonzero(is_true)
    true_lists = pairs.lists.only(is_true)
    article = true_lists.articles()
    first_row = pairs.lists.starts.take(article)

    starts_tie = np.append(starts_run(score), True)
    starts_tie[pairs.lists.starts] = True
    tie_starts = np.flatnonzero(starts_tie)
    after_tie = tie_starts.take(starts_tie.cumsum(dtype=np.uint32).take(rows))
    true_so_far = is_true.cumsum(dtype=np.uint32)
    return pl.DataFrame(
        {
            "article": article,
            "topic": pairs.topic.take(pairs.ranked.take(rows)),
            "position": (rows + 1 - first_row).astype(np.uint32),
            "hit": true_lists.places(),
            "depth": (after_tie - first_row).astype(np.uint32),
            "true_above": true_so_far.take(after_tie - 1) - true_lists.starts.take(article),
        }
    )


def pair_errors(cells: Cells, is_predicted: Flags) -> Iterator[pl.DataFrame]:
    """One row per pair: article, missed, invented. They may far outnumber the cells, so they come
    in one part or more."""
    article, missed = _first_few(cells, cells.is_true & ~is_predicted)
    inventing, invented = _first_few(cells, is_predicted & ~cells.is_true)
    partners = Lists.of(np.bincount(inventing, minlength=len(cells.lists.starts) - 1))

    pair_counts = partners.sizes.take(article)
    part = pair_counts.cumsum(dtype=np.int64) // _PAIRS_AT_A_TIME
    for rows in np.split(np.arange(len(article)), np.flatnonzero(np.diff(part)) + 1):
        counts = pair_counts.take(rows)
        pair_article = article.take(rows).repeat(counts)
        partner = partners.starts.take(pair_article) + Lists.of(counts).places() - 1
        yield pl.DataFrame(
            {
                "article": pair_article,
                "missed": missed.take(rows).repeat(counts),
                "invented": invented.take(partner),
            }
        )


def _first_few(cells: Cells, is_chosen: Flags) -> tuple[Numbers, Numbers]:
    """The articles and topics of each article's first few chosen cells."""
    rows = np.flatnonzero(is_chosen)
    article = cells.article.take(rows)
    is_early = np.ones(len(rows), np.bool_)
    is_early[MOST_CONFUSED:] = article[MOST_CONFUSED:] != article[:-MOST_CONFUSED]
    return article[is_early], cells.topic.take(rows[is_early])


@kernel
def _merge_lists(
    true_starts: Array, true_topic: Array, model_starts: Array, model_topic: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """The union of each article's two sorted lists.

    Returns its starts, and for each item its article, its topic and whether each list has it.
    """
    most = len(true_topic) + len(model_topic)
    starts = np.zeros(len(true_starts), np.uint32)
    article, topic = np.empty(most, np.uint32), np.empty(most, np.uint32)
    is_true, is_mentioned = np.empty(most, np.bool_), np.empty(most, np.bool_)
    cell = true = model = U(0)
    past_the_end = np.uint32(2**32 - 1)
    for number in range(len(starts) - 1):
        true_end, model_end = U(true_starts[number + 1]), U(model_starts[number + 1])
        while true < true_end or model < model_end:
            next_true = true_topic[true] if true < true_end else past_the_end
            next_mentioned = model_topic[model] if model < model_end else past_the_end
            article[cell], topic[cell] = number, min(next_true, next_mentioned)
            is_true[cell] = next_true <= next_mentioned
            is_mentioned[cell] = next_mentioned <= next_true
            true += U(is_true[cell])
            model += U(is_mentioned[cell])
            cell += U(1)
        starts[number + 1] = cell
    return starts, article[:cell], topic[:cell], is_true[:cell], is_mentioned[:cell]


@kernel
def _count_reached(bars: Array, values: Array) -> Array:
    """How many of the bars each value reaches.

    Comparing it with all of them is quicker than NumPy's search, even for the 1,000 of a full grid.
    """
    counts = np.empty(len(values), np.uint16)
    for row, value in enumerate(values):
        reached = 0
        for bar in range(len(bars)):
            reached += bars[bar] <= value
        counts[row] = reached
    return counts
