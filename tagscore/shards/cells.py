"""The cells of the N x L matrix that are true or that a model mentions. No other is made."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.runtime.series import starts_run
from tagscore.shards import kernels, pair_kernels
from tagscore.shards.hashing import Numbers
from tagscore.shards.lists import Flags, Lists, Pairs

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
    starts, *columns = pair_kernels.merge_lists(*lists)
    return Cells(Lists(starts), *columns)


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
        reached = kernels.count_reached(_narrowed(np.array(grid), bits), pairs.score)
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
