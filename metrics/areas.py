"""The sums behind average precision and ROC AUC, exact, from scores that stream by in order.

Each true cell adds the precision among the cells that score at least as high, and the false cells
above it, of which the tied ones count half. Where cells have weights, each counts by its own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import polars as pl

AREA_SUMS = ("scored_true", "scored_false", "precision_sum", "misordered")
Keys = npt.NDArray[np.integer]  # unsigned, of 64 bits
Amounts = npt.NDArray[Any]  # of cells: their number, or their weight


@dataclass(frozen=True)
class ScoredCells:
    topic: npt.NDArray[np.unsignedinteger]
    score: npt.NDArray[np.floating]
    is_true: npt.NDArray[np.bool_]
    weight: Amounts | None = None  # each above 0

    @classmethod
    def concat(cls, runs: Sequence[Self]) -> Self:
        weights = [run.weight for run in runs if run.weight is not None]
        return cls(
            np.concatenate([run.topic for run in runs]),
            np.concatenate([run.score for run in runs]),
            np.concatenate([run.is_true for run in runs]),
            np.concatenate(weights) if weights else None,
        )

    def take(self, rows: Any) -> "ScoredCells":
        weight = None if self.weight is None else self.weight[rows]
        return ScoredCells(self.topic[rows], self.score[rows], self.is_true[rows], weight)


def sum_areas(batches: Iterable[ScoredCells], topics: int) -> pl.DataFrame:
    """One row per topic number, and a last one for all cells at once.

    No cell scores above one of an earlier batch. Each row has the highest and lowest of them all.
    """
    sums = _AreaSums(topics)
    highest = lowest = None
    for cells in batches:
        if not len(cells.score):
            continue
        if lowest is None:
            highest = float(cells.score.max())
        else:  # the batch before may have ended within a tie
            cells = sums.hold_tie(cells, lowest)
        if len(cells.score):
            sums.end_tie()
            lowest = float(cells.score.min())
            sums.add_whole_ties(sums.hold_tie(cells, lowest))
    sums.end_tie()
    return sums.as_table().with_columns(
        lowest_score=pl.lit(lowest, pl.Float64), highest_score=pl.lit(highest, pl.Float64)
    )


class _AreaSums:
    """Running sums by topic number. The last place is for all cells at once."""

    def __init__(self, topics: int) -> None:
        self._topics = topics
        self._true, self._false = np.zeros(topics + 1), np.zeros(topics + 1)
        self._precision_sum, self._misordered = np.zeros(topics + 1), np.zeros(topics + 1)
        self._tied_true, self._tied_false = np.zeros(topics + 1), np.zeros(topics + 1)

    def as_table(self) -> pl.DataFrame:
        sums = self._true, self._false, self._precision_sum, self._misordered
        return pl.DataFrame(dict(zip(AREA_SUMS, sums, strict=True)))

    def hold_tie(self, cells: ScoredCells, score: float) -> ScoredCells:
        """Count the cells with that score for `end_tie`, and return the others."""
        is_tied = cells.score == np.float64(score)
        if not is_tied.any():
            return cells
        tied = cells.take(np.flatnonzero(is_tied))
        for counts, is_kind in ((self._tied_true, tied.is_true), (self._tied_false, ~tied.is_true)):
            kind = tied.take(is_kind)
            by_topic = np.bincount(kind.topic, kind.weight, minlength=self._topics)
            counts[:-1] += by_topic
            counts[-1] += by_topic.sum()
        return cells.take(~is_tied)

    def end_tie(self) -> None:
        self._true += self._tied_true
        self._false += self._tied_false
        cells = np.where(self._true > 0, self._true + self._false, 1)
        self._precision_sum += self._tied_true * self._true / cells
        self._misordered += self._tied_true * (self._false - self._tied_false / 2)
        self._tied_true[:] = self._tied_false[:] = 0

    def add_whole_ties(self, cells: ScoredCells) -> None:
        """Add cells whose scores no other batch has."""
        ranks = _falling_ranks(cells.score)
        by_topic = ranks | (cells.topic.astype(np.uint64) << 32)
        pooled = ranks | np.uint64(self._topics << 32)
        true_rows, false_rows = np.flatnonzero(cells.is_true), np.flatnonzero(~cells.is_true)
        for keys in (by_topic, pooled):
            true, false = (_Sorted(keys, cells.weight, rows) for rows in (true_rows, false_rows))
            self._add_sorted(true, false)

    def _add_sorted(self, true: "_Sorted", false: "_Sorted") -> None:
        """Keys have a topic in their high half, and a falling rank of the score in the low one."""
        edges = np.arange(self._topics + 2, dtype=np.uint64) << 32
        starts = true.keys.searchsorted(edges)
        true_cells = np.diff(starts)
        true_at_edges, false_at_edges = true.below(edges), false.below(edges)
        # An amount below some key, plus this, is that of the topic's cells in all batches so far.
        true_before = (self._true - true_at_edges[:-1]).repeat(true_cells)
        false_before = (self._false - false_at_edges[:-1]).repeat(true_cells)
        true_down_to = true_before + true.up_to(true.keys)
        false_down_to = false_before + false.up_to(true.keys)
        false_above = false_before + false.below(true.keys)

        gaining = np.flatnonzero(true_cells)
        true_down_to = true_down_to.clip(true.each)  # rounding may have lost a tiny weight
        precision = true.each * true_down_to / (true_down_to + false_down_to)
        self._precision_sum[gaining] += np.add.reduceat(precision, starts[gaining])
        misordered = true.each * (false_above + false_down_to) / 2
        self._misordered[gaining] += np.add.reduceat(misordered, starts[gaining])
        self._true += np.diff(true_at_edges)
        self._false += np.diff(false_at_edges)


class _Sorted:
    """Some cells in the order of their keys, to tell what amount of them precedes any key."""

    def __init__(self, keys: Keys, weight: Amounts | None, rows: npt.NDArray[np.intp]) -> None:
        self.each: Amounts | int = 1  # what a cell counts as
        self._running: Amounts | None = None  # without weights, a place is an amount too
        if weight is None:
            self.keys = np.sort(keys.take(rows))
        else:
            rows = rows.take(keys.take(rows).argsort())
            self.keys, self.each = keys.take(rows), weight.take(rows)
            self._running = np.concatenate([[0], self.each.cumsum()])

    def below(self, keys: Keys) -> Amounts:
        return self._amounts(self.keys.searchsorted(keys, "left"))

    def up_to(self, keys: Keys) -> Amounts:
        return self._amounts(self.keys.searchsorted(keys, "right"))

    def _amounts(self, places: npt.NDArray[np.intp]) -> Amounts:
        return places if self._running is None else self._running.take(places)


def _falling_ranks(scores: npt.NDArray[np.floating]) -> Keys:
    """32-bit numbers that rise as the scores fall, and are equal where those are."""
    if scores.dtype != np.float32:
        return np.unique(-scores, return_inverse=True)[1].astype(np.uint64)
    # Read as integers, floats are in order of their size, whichever their sign.
    size = np.abs(scores).view(np.uint32)
    return np.asarray(np.where(scores > 0, 2**31 - size, 2**31 + size), np.uint64)
