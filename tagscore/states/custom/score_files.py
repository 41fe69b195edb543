"""A shard's scored cells as a file by falling score, and many such files as one stream."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagscore.inputs.days import Days
from tagscore.inputs.rows import WEIGHT
from tagscore.metrics.areas import ScoredCells
from tagscore.runtime.storage import write_batches
from tagscore.states.store.names import narrow, read_run_numbers, write_names

GROUP_ROWS = 32_768  # a merge holds this many of each file
BATCH_ROWS = 250_000


def write_scores(cells: pl.DataFrame, topics: int, file: Path) -> None:
    """`cells` has day, topic, is_true, score and any weight. Sorted scores take little space."""
    topic = narrow(cells["topic"].to_numpy(), topics)
    ordered = cells.with_columns(topic=topic).sort("score", descending=True)
    pq.write_table(
        ordered.to_arrow(),
        file,
        row_group_size=GROUP_ROWS,
        compression="zstd",
        use_dictionary=["day", "topic", WEIGHT],
        use_byte_stream_split=["score"],
        write_statistics=["score"],
    )


def join_files(files: list[Path], days: Days, vocabulary: pl.Series, joined: Path) -> None:
    """Write the files' cells of the run's days as one such file, in a folder of its own.

    A last name that no topic has stands for those that are made up.
    """

    def as_stored(cells: ScoredCells) -> pl.DataFrame:
        rows = {"topic": cells.topic, "is_true": cells.is_true, "score": cells.score.astype(float)}
        if cells.weight is not None:
            rows[WEIGHT] = cells.weight
        undated = pl.DataFrame(rows).with_columns(day=pl.lit(None, pl.Date))
        return undated.sort("score", descending=True)

    write_batches(map(as_stored, read_in_order(files, days, vocabulary)), joined, GROUP_ROWS)
    write_names("topics", vocabulary.clone().extend_constant("", 1).to_frame(), joined.parent)


def read_in_order(files: list[Path], days: Days, vocabulary: pl.Series) -> Iterator[ScoredCells]:
    """All files' cells of the run's days, in batches. No cell scores above an earlier batch.

    Row groups are read in the order of their highest scores. Whatever scores at least as high as
    the next unread group is then safe to hand on.
    """
    readers = [_Reader(file, days, vocabulary) for file in files]
    groups = [(highest, reader) for reader in readers for highest in reader.highest_scores]
    groups.sort(key=lambda group: -group[0])
    unsent = 0
    for highest, reader in groups:
        if unsent >= BATCH_ROWS:
            yield ScoredCells.concat([each.take_down_to(highest) for each in readers])
            unsent = 0
        unsent += reader.read_group()
    yield ScoredCells.concat([reader.take_down_to(-np.inf) for reader in readers])


class _Reader:
    """One file, which is open only while a row group is read."""

    def __init__(self, file: Path, days: Days, vocabulary: pl.Series) -> None:
        self._file = file
        self._days = days
        self._numbers = read_run_numbers(file.parent, vocabulary)
        self._metadata = pq.read_metadata(file)
        groups = range(self._metadata.num_row_groups)
        self._unread = deque(group for group in groups if self._metadata.row_group(group).num_rows)
        self._held = [self._as_cells(self._metadata.schema.to_arrow_schema().empty_table())]

    @property
    def highest_scores(self) -> list[float]:
        """Of each unread row group."""
        column = self._metadata.schema.names.index("score")
        groups = map(self._metadata.row_group, self._unread)
        return [group.column(column).statistics.max for group in groups]

    def read_group(self) -> int:
        """Hold the next row group too. Returns how many cells that adds."""
        with pq.ParquetFile(self._file, metadata=self._metadata) as stored:
            rows = stored.read_row_group(self._unread.popleft(), use_threads=False)
        rows = self._within_days(rows)
        self._held.append(self._as_cells(rows))
        return len(rows)

    def _as_cells(self, rows: pa.Table) -> ScoredCells:
        return ScoredCells(
            self._numbers.take(rows["topic"].to_numpy()),
            rows["score"].to_numpy(),
            rows["is_true"].to_numpy(),
            rows[WEIGHT].to_numpy() if WEIGHT in rows.column_names else None,
        )

    def _within_days(self, rows: pa.Table) -> pa.Table:
        first, last = pc.min_max(rows["day"]).as_py().values()
        if first is None or self._days.first <= first <= last <= self._days.last:
            return rows
        return rows.filter(self._days.include(pl.Series(rows["day"])).to_arrow())

    def take_down_to(self, score: float) -> ScoredCells:
        held = ScoredCells.concat(self._held)
        count = np.count_nonzero(held.score >= np.float64(score))
        self._held = [held.take(slice(count, None))]
        return held.take(slice(count))
