"""A shard's scored cells as a file by falling score, and many such files as one stream."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY, WEIGHT
from tagscore.runtime.series import as_numpy, look_up
from tagscore.states.store.arrow_files import open_file, write_file
from tagscore.states.store.names import Narrow, read_run_numbers

GROUP_ROWS = 65_536  # a merge holds this many of each file
BATCH_ROWS = 250_000


@dataclass(frozen=True)
class ScoredCells:
    topic: Narrow
    score: npt.NDArray[np.floating]
    is_true: npt.NDArray[np.bool_]
    weight: npt.NDArray[np.float64] | None = None  # each above 0

    @classmethod
    def concat(cls, runs: Sequence[Self]) -> Self:
        weights = [run.weight for run in runs if run.weight is not None]
        return cls(
            np.concatenate([run.topic for run in runs]),
            np.concatenate([run.score for run in runs]),
            np.concatenate([run.is_true for run in runs]),
            np.concatenate(weights) if weights else None,
        )

    def __getitem__(self, rows: Any) -> "ScoredCells":
        weight = None if self.weight is None else self.weight[rows]
        return ScoredCells(self.topic[rows], self.score[rows], self.is_true[rows], weight)


def write_scores(batches: Iterable[pl.DataFrame], file: Path) -> None:
    """They have day, topic, is_true, any weight, and falling scores."""
    write_file((rows.to_arrow() for rows in batches), file, GROUP_ROWS, "zstd")


def join_files(
    files: list[Path], days: Days, vocabulary: pl.Series, day: date | None, joined: Path
) -> None:
    """Write the files' cells of those days as one such file, all under that one day."""

    def as_stored(cells: ScoredCells) -> pl.DataFrame:
        rows = {"topic": cells.topic, "is_true": cells.is_true, "score": cells.score}
        if cells.weight is not None:
            rows[WEIGHT] = cells.weight
        return pl.DataFrame(rows).with_columns(day=pl.lit(day, pl.Date))

    write_scores(map(as_stored, read_in_order(files, days, vocabulary)), joined)


def read_in_order(files: list[Path], days: Days, vocabulary: pl.Series) -> Iterator[ScoredCells]:
    """All files' cells of those days by falling score, in one batch or more.

    The file that has got least far is read next. Whatever scores at least as high as its last cell
    is safe to hand on.
    """
    readers = [_Reader(file, days, vocabulary) for file in files]
    unsent = 0
    while unread := [reader for reader in readers if reader.unread]:
        behind = max(unread, key=lambda reader: reader.lowest_score)
        if unsent >= BATCH_ROWS:
            yield _take_down_to(behind.lowest_score, readers)
            unsent = 0
        unsent += behind.read_group()
    yield _take_down_to(-np.inf, readers)


def _take_down_to(score: float, readers: list["_Reader"]) -> ScoredCells:
    cells = ScoredCells.concat([run for reader in readers for run in reader.take_down_to(score)])
    return cells[(-cells.score).argsort(kind="stable")]  # which merges the sorted runs


class _Reader:
    """One file, which is open only while a group of its rows is read."""

    def __init__(self, file: Path, days: Days, vocabulary: pl.Series) -> None:
        self._file = file
        self._days = days
        self._numbers = read_run_numbers(file.parent, vocabulary)
        self.lowest_score = np.inf  # so far
        with open_file(file) as stored:
            self.unread = deque(range(stored.num_record_batches))
            self._held = [self._as_cells(pl.Schema(stored.schema).to_frame())]

    def read_group(self) -> int:
        """Hold the next group too. Returns how many cells that adds."""
        with open_file(self._file) as stored:
            rows = pl.DataFrame(stored.get_batch(self.unread.popleft()))
        if rows.height:
            self.lowest_score = rows["score"][-1]
        if not self._days.include_all(rows[DAY]):
            rows = rows.filter(self._days.include(rows[DAY]))
        self._held.append(self._as_cells(rows))
        return len(self._held[-1].score)

    def _as_cells(self, rows: pl.DataFrame) -> ScoredCells:
        return ScoredCells(
            look_up(self._numbers, rows["topic"].to_numpy()),
            rows["score"].to_numpy(),
            as_numpy(rows["is_true"]),
            rows[WEIGHT].to_numpy() if WEIGHT in rows else None,
        )

    def take_down_to(self, score: float) -> list[ScoredCells]:
        taken, left = [], []
        for held in self._held:
            count = bisect_right(held.score, -float(score), key=lambda each: -float(each))
            taken.append(held[:count])
            left += [held[count:]] if count < len(held.score) else []
        self._held = left or [taken[-1][:0]]  # which gives an empty batch its types
        return taken
