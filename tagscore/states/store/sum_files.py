"""The files that hold a `State`'s rows.

A slice value's rows mostly lie together, in small row groups, so a merge can read just some values.
"""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.matching.slice_values import SLICE_NUMBER
from tagscore.runtime.storage import BATCH_ROWS, write_batches
from tagscore.sql.database import Stream
from tagscore.states.state import State
from tagscore.states.store.counted import StoredState
from tagscore.states.store.names import Kind

_ROW_GROUP = 16_384
_RANGE_ROWS_PER_FILE = 2 * _ROW_GROUP  # so that few rows are read for two ranges
_SUM_OF_INTEGERS = pl.Decimal(38, 0)  # as DuckDB hands it over


def write_sums(state: State, batches: Iterator[pl.DataFrame], file: Path) -> None:
    """There must be a batch, if only an empty one."""
    first = _plain_types(state, next(batches))
    others = (
        rows if rows.schema == first.schema else _plain_types(state, rows) for rows in batches
    )
    write_batches(
        chain([first], others),
        file,
        _ROW_GROUP,
        compression="zstd",
        use_dictionary=first.select(cs.string()).columns,
        use_byte_stream_split=first.select(cs.numeric() | cs.date()).columns,
        write_statistics=[SLICE_NUMBER],
    )


def _plain_types(state: State, rows: pl.DataFrame) -> pl.DataFrame:
    """The same, whichever query or sort made the rows."""
    sums = cs.by_name(*state.sums, *state.weighted_sums, require_all=False)
    is_whole = cs.integer() | cs.by_dtype(_SUM_OF_INTEGERS)
    topics = cs.by_name(state.topic_keys)
    return rows.cast({sums & is_whole: pl.Int64, sums & ~is_whole: pl.Float64, topics: pl.UInt32})


class _RowGroup(NamedTuple):
    """With the joint numbers of its first and last slice value."""

    first: int
    last: int
    rows: int
    file: Path
    place: int


class SumFiles:
    """The files of one state and source, to be added up by the numbers of their joint names."""

    def __init__(self, state: State, stored: StoredState) -> None:
        self.state, self.joint, files = state, stored.joint, stored.files
        self._sums = state.stored_sums(stored.need.is_weighted)
        self._database = stored.database
        self._schema = pq.read_schema(files[0])
        self._groups = [group for file in files for group in self._list_groups(file)]
        self._range_rows = _RANGE_ROWS_PER_FILE * max(16, len(files))

    def _list_groups(self, file: Path) -> Iterator[_RowGroup]:
        metadata, numbers = pq.read_metadata(file), self.joint.numbers("slices", file.parent)
        column = metadata.schema.names.index(SLICE_NUMBER)
        for place, group in enumerate(map(metadata.row_group, range(metadata.num_row_groups))):
            if group.num_rows:
                own = group.column(column).statistics
                first, last = numbers[own.min].as_py(), numbers[own.max].as_py()
                yield _RowGroup(first, last, group.num_rows, file, place)

    def ranges(self, values: range) -> Iterator[range]:
        """Those slice values in parts, to add up in turn. A small table is quick, and fits."""
        start, rows = values.start, 0
        for group in sorted(self._groups_with(values)):
            if rows >= self._range_rows and group.first > start:
                yield range(start, group.first)
                start, rows = group.first, 0
            rows += group.rows
        yield range(start, values.stop)

    def add_up(self, keys: list[str], values: range, days: Days) -> Iterator[pl.DataFrame]:
        """The sums of those slice values and days, in order of the keys, in one batch or more."""
        columns = list(dict.fromkeys([SLICE_NUMBER, DAY, *keys, *self._sums]))
        schema = pa.schema(map(self._schema.field, columns))
        with self._database.using(stored=Stream(schema, lambda: self._read(values, columns))):
            yield from self._database.stream(
                "merge/add_up",
                BATCH_ROWS,
                keys=keys,
                sums=self._sums,
                first_number=values.start,
                last_number=values.stop - 1,
                first_day=days.first,
                last_day=days.last,
            )

    def _groups_with(self, values: range) -> Iterator[_RowGroup]:
        return (
            each for each in self._groups if values.start <= each.last and each.first < values.stop
        )

    def _read(self, values: range, columns: list[str]) -> Iterator[pa.RecordBatch]:
        """The row groups that have any of those slice values, with joint numbers."""
        kinds: dict[str, Kind] = {SLICE_NUMBER: "slices"}
        kinds |= dict.fromkeys(self.state.topic_keys, "topics")
        for file, groups in groupby(self._groups_with(values), lambda group: group.file):
            numbers = {key: self.joint.numbers(kind, file.parent) for key, kind in kinds.items()}
            places = [group.place for group in groups]
            with pq.ParquetFile(file) as stored:
                for rows in stored.iter_batches(BATCH_ROWS, places, columns, use_threads=False):
                    own = {name: rows[name] for name in columns}
                    yield pa.record_batch(own | {key: numbers[key].take(own[key]) for key in kinds})
