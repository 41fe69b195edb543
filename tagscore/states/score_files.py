"""A shard's scored cells as a file by falling score, and many such files as one stream."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagscore.inputs.days import Days
from tagscore.metrics.areas import ScoredCells
from tagscore.states.topic_numbers import narrow, read_run_numbers, write_names

GROUP_ROWS = 32_768  # a merge holds this many of each file
BATCH_ROWS = 250_000


def write_scores(cells: pl.DataFrame, names: pl.Series, file: Path) -> None:
    """`cells` has day, topic, is_true and score. Sorted scores take little space."""
    topic = narrow(cells["topic"].to_numpy(), len(names))
    ordered = cells.with_columns(topic=topic).sort("score", descending=True)
    pq.write_table(
        ordered.to_arrow(),
        file,
        row_group_size=GROUP_ROWS,
        compression="zstd",
        use_dictionary=["day", "topic"],
        use_byte_stream_split=["score"],
        write_statistics=["score"],
    )
    write_names(names, beside=file)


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
        self._numbers = read_run_numbers(file, vocabulary)
        self._metadata = pq.read_metadata(file)
        self._next_group = 0
        self._held = [
            ScoredCells(self._numbers[:0], np.empty(0, np.float32), np.empty(0, np.bool_))
        ]

    @property
    def highest_scores(self) -> list[float]:
        """Of each row group."""
        column = self._metadata.schema.names.index("score")
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        return [group.column(column).statistics.max for group in groups if group.num_rows]

    def read_group(self) -> int:
        """Hold the next row group too. Returns how many cells that adds."""
        with pq.ParquetFile(self._file, metadata=self._metadata) as stored:
            rows = stored.read_row_group(self._next_group, use_threads=False)
        self._next_group += 1
        rows = self._within_days(rows)
        numbers = self._numbers.take(rows["topic"].to_numpy())
        self._held.append(
            ScoredCells(numbers, rows["score"].to_numpy(), rows["is_true"].to_numpy())
        )
        return len(numbers)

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
