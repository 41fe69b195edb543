"""A shard's scored cells as a file by falling score, and many such files as one stream."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow.parquet as pq

from tagscore.inputs.days import Days
from tagscore.inputs.rows import WEIGHT
from tagscore.runtime.series import as_numpy, look_up
from tagscore.runtime.storage import write_batches
from tagscore.states.store.names import Narrow, read_run_numbers

GROUP_ROWS = 32_768  # a merge holds this many of each file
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

    def by_falling_score(self) -> "ScoredCells":
        return self[(-self.score).argsort()]


def write_scores(batches: Iterable[pl.DataFrame], file: Path) -> None:
    """They have day, topic, is_true, any weight, and falling scores, which take little space."""
    write_batches(
        batches,
        file,
        GROUP_ROWS,
        compression="zstd",
        use_dictionary=["day", "topic", WEIGHT],
        use_byte_stream_split=["score"],
        write_statistics=["score"],
    )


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

    Row groups are read in the order of their highest scores. Whatever scores at least as high as
    the next unread group is then safe to hand on.
    """
    readers = [_Reader(file, days, vocabulary) for file in files]

    def down_to(score: float) -> ScoredCells:
        return ScoredCells.concat([each.take_down_to(score) for each in readers]).by_falling_score()

    groups = [(highest, reader) for reader in readers for highest in reader.highest_scores]
    groups.sort(key=lambda group: -group[0])
    unsent = 0
    for highest, reader in groups:
        if unsent >= BATCH_ROWS:
            yield down_to(highest)
            unsent = 0
        unsent += reader.read_group()
    yield down_to(-np.inf)


class _Reader:
    """One file, which is open only while a row group is read."""

    def __init__(self, file: Path, days: Days, vocabulary: pl.Series) -> None:
        self._file = file
        self._days = days
        self._numbers = read_run_numbers(file.parent, vocabulary)
        self._metadata = pq.read_metadata(file)
        groups = range(self._metadata.num_row_groups)
        self._unread = deque(group for group in groups if self._metadata.row_group(group).num_rows)
        schema = pl.Schema(self._metadata.schema.to_arrow_schema())
        self._held = [self._as_cells(schema.to_frame())]

    @property
    def highest_scores(self) -> list[float]:
        """Of each unread row group."""
        column = self._metadata.schema.names.index("score")
        groups = map(self._metadata.row_group, self._unread)
        return [group.column(column).statistics.max for group in groups]

    def read_group(self) -> int:
        """Hold the next row group too. Returns how many cells that adds."""
        with pq.ParquetFile(self._file, metadata=self._metadata) as stored:
            rows = pl.DataFrame(stored.read_row_group(self._unread.popleft(), use_threads=False))
        is_wanted = self._days.include(rows["day"])
        self._held.append(self._as_cells(rows if is_wanted.all() else rows.filter(is_wanted)))
        return len(self._held[-1].score)

    def _as_cells(self, rows: pl.DataFrame) -> ScoredCells:
        return ScoredCells(
            look_up(self._numbers, rows["topic"].to_numpy()),
            rows["score"].to_numpy(),
            as_numpy(rows["is_true"]),
            rows[WEIGHT].to_numpy() if WEIGHT in rows else None,
        )

    def take_down_to(self, score: float) -> ScoredCells:
        held = ScoredCells.concat(self._held)
        count = np.count_nonzero(held.score >= np.float64(score))
        self._held = [held[count:]]
        return held[:count]
