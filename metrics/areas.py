"""The sums behind average precision and ROC AUC, exact, from scores that stream by in order.

A tie is a topic's cells with one score. Each true cell adds the precision at the end of its tie,
and the false cells above it, of which the tied ones count half.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import polars as pl

AREA_SUMS = ("scored_true", "scored_false", "precision_sum", "misordered")
Counts = npt.NDArray[np.int64]


@dataclass(frozen=True)
class ScoredCells:
    topic: npt.NDArray[np.unsignedinteger]
    score: npt.NDArray[np.floating]
    is_true: npt.NDArray[np.bool_]

    @classmethod
    def concat(cls, runs: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([run.topic for run in runs]),
            np.concatenate([run.score for run in runs]),
            np.concatenate([run.is_true for run in runs]),
        )

    def take(self, rows: Any) -> "ScoredCells":
        return ScoredCells(self.topic[rows], self.score[rows], self.is_true[rows])


def sum_areas(batches: Iterable[ScoredCells], topics: int) -> pl.DataFrame:
    """One row per topic number, and a last one for all cells at once.

    The cells come by falling score. Each row also has the highest and the lowest of them all.
    """
    by_topic, pooled = _AreaSums(topics), _AreaSums(1)
    highest = lowest = None
    for cells in batches:
        if len(cells.score):
            highest = float(cells.score[0]) if highest is None else highest
            lowest = float(cells.score[-1])
            by_topic.add(cells.take(cells.topic.argsort(kind="stable")))
            pooled.add(ScoredCells(np.zeros_like(cells.topic), cells.score, cells.is_true))
    return pl.concat([by_topic.finish(), pooled.finish()]).with_columns(
        lowest_score=pl.lit(lowest, pl.Float64), highest_score=pl.lit(highest, pl.Float64)
    )


class _AreaSums:
    """Running sums by topic number.

    A batch may end within a tie. So each topic's last tie stays open until a lower score comes.
    """

    def __init__(self, topics: int) -> None:
        self._true, self._false = np.zeros(topics, np.int64), np.zeros(topics, np.int64)
        self._precision_sum, self._misordered = np.zeros(topics), np.zeros(topics)
        self._open_score = np.full(topics, np.nan)
        self._open_true, self._open_false = np.zeros(topics, np.int64), np.zeros(topics, np.int64)

    def add(self, cells: ScoredCells) -> None:
        """The cells are sorted by topic and then by falling score. None is above an earlier one."""
        starts_topic = _starts(cells.topic)
        first_rows = np.flatnonzero(starts_topic[:-1])
        topics = cells.topic[first_rows]
        self._close(topics[self._open_score[topics] != cells.score[first_rows]])

        # Each tie's rows go from one edge to the next.
        edges = np.flatnonzero(starts_topic | _starts(cells.score))
        true_before = np.concatenate([[0], cells.is_true.cumsum()])
        tied_true = np.diff(true_before[edges])
        tied_false = np.diff(edges) - tied_true
        first_ties = edges.searchsorted(first_rows)
        tied_true[first_ties] += self._open_true[topics]
        tied_false[first_ties] += self._open_false[topics]

        last_ties = np.append(first_ties[1:], len(tied_true)) - 1
        is_closed = tied_true > 0
        is_closed[last_ties] = False
        ties = np.flatnonzero(is_closed)
        of_topic = np.arange(len(topics)).repeat(last_ties - first_ties + 1)[ties]
        first_row, end_row = first_rows[of_topic], edges[ties + 1]
        true_here = true_before[end_row] - true_before[first_row]
        topic = topics[of_topic]
        true_above = self._true[topic] + true_here
        false_above = self._false[topic] + end_row - first_row - true_here
        self._gain(topic, tied_true[ties], tied_false[ties], true_above, false_above)

        topic_edges = np.append(first_rows, len(cells.score))
        added_true = np.diff(true_before[topic_edges])
        self._true[topics] += added_true
        self._false[topics] += np.diff(topic_edges) - added_true
        self._open_score[topics] = cells.score[topic_edges[1:] - 1]
        self._open_true[topics], self._open_false[topics] = (
            tied_true[last_ties],
            tied_false[last_ties],
        )

    def finish(self) -> pl.DataFrame:
        self._close(np.arange(len(self._true)))
        sums = self._true, self._false, self._precision_sum, self._misordered
        return pl.DataFrame(dict(zip(AREA_SUMS, sums, strict=True))).cast(pl.Float64)

    def _close(self, topics: npt.NDArray[np.integer]) -> None:
        """End the open tie of each of these topics."""
        gaining = topics[self._open_true[topics] > 0]
        tied = self._open_true[gaining], self._open_false[gaining]
        self._gain(gaining, *tied, self._true[gaining], self._false[gaining])
        self._open_true[topics] = self._open_false[topics] = 0

    def _gain(
        self,
        topic: npt.NDArray[np.integer],
        tied_true: Counts,
        tied_false: Counts,
        true_above: Counts,
        false_above: Counts,
    ) -> None:
        """Add whole ties, sorted by topic. Those above include the tie itself."""
        first = np.flatnonzero(_starts(topic)[:-1])
        precision = true_above / (true_above + false_above)
        self._precision_sum[topic[first]] += np.add.reduceat(tied_true * precision, first)
        misordered = tied_true * (false_above - tied_false / 2)
        self._misordered[topic[first]] += np.add.reduceat(misordered, first)


def _starts(values: npt.NDArray[Any]) -> npt.NDArray[np.bool_]:
    """Whether each value starts a run of equal ones. One more True marks the end of the last."""
    starts = np.ones(len(values) + 1, np.bool_)
    starts[1:-1] = values[1:] != values[:-1]
    return starts
