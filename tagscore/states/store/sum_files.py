"""The files that hold a `State`'s rows.

A slice value's rows mostly lie together, in small batches, so a merge can read just some values.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.compute as pc

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.matching.slice_values import SLICE_NUMBER
from tagscore.runtime.storage import BATCH_ROWS
from tagscore.sql.database import Stream
from tagscore.states.state import State
from tagscore.states.store.arrow_files import open_file, write_file
from tagscore.states.store.counted import StoredState
from tagscore.states.store.names import Kind

_BATCH_ROWS = 16_384
_RANGE_ROWS_PER_FILE = 2 * _BATCH_ROWS  # so that few rows are read for two ranges
_SUM_OF_INTEGERS = pl.Decimal(38, 0)  # as DuckDB hands it over


def write_sums(state: State, batches: Iterator[pl.DataFrame], file: Path) -> None:
    """There must be a batch, if only an empty one."""
    tables = (_plain_types(state, rows).to_arrow() for rows in batches)
    write_file(tables, file, _BATCH_ROWS, "lz4")


def _plain_types(state: State, rows: pl.DataFrame) -> pl.DataFrame:
    """The same, whichever query or sort made the rows."""
    sums = cs.by_name(*state.sums, *state.weighted_sums, require_all=False)
    is_whole = cs.integer() | cs.by_dtype(_SUM_OF_INTEGERS)
    topics = cs.by_name(state.topic_keys)
    rows = rows.select(*state.stored_heading, *state.keys, sums)
    return rows.cast({sums & is_whole: pl.Int64, sums & ~is_whole: pl.Float64, topics: pl.UInt32})


class _Batch(NamedTuple):
    """With the joint numbers of its first and last slice value."""

    first: int
    last: int
    rows: int
    file: Path
    place: int
    days: Days


class SumFiles:
    """The files of one state and source, to be added up by the numbers of their joint names."""

    def __init__(self, state: State, stored: StoredState) -> None:
        self.state, self.joint, files = state, stored.joint, stored.files
        self._sums = state.stored_sums(stored.need.is_weighted)
        self._database = stored.database
        with open_file(files[0]) as reader:
            self._schema = reader.schema
        self._batches = [batch for file in files for batch in self._list_batches(file)]
        self._range_rows = _RANGE_ROWS_PER_FILE * max(16, len(files))

    def _list_batches(self, file: Path) -> Iterator[_Batch]:
        numbers = self.joint.numbers("slices", file.parent)
        with open_file(
            file, [self._schema.names.index(name) for name in (SLICE_NUMBER, DAY)]
        ) as reader:
            for place, rows in enumerate(map(reader.get_batch, range(reader.num_record_batches))):
                if len(rows):
                    first, last = (numbers[own].as_py() for own in _bounds(rows[SLICE_NUMBER]))
                    days = Days() if rows[DAY].null_count else Days(*_bounds(rows[DAY]))
                    yield _Batch(first, last, len(rows), file, place, days)

    def ranges(self, values: range, days: Days) -> Iterator[range]:
        """Those slice values in ranges, to add up in turn. A small table is quick, and fits."""
        start, rows = values.start, 0
        for batch in sorted(self._batches_with(values, days), key=lambda batch: batch.first):
            if rows >= self._range_rows and batch.first > start:
                yield range(start, batch.first)
                start, rows = batch.first, 0
            rows += batch.rows
        yield range(start, values.stop)

    def add_up(self, keys: list[str], values: range, days: Days) -> Iterator[pl.DataFrame]:
        """The sums of those slice values and days, in order of the keys, in one batch or more."""
        stored = Stream(self._schema, lambda: self._read(values, days))
        with self._database.using(stored=stored):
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

    def _batches_with(self, values: range, days: Days) -> Iterator[_Batch]:
        for batch in self._batches:
            has_values = values.start <= batch.last and batch.first < values.stop
            if has_values and not (batch.days & days).is_empty:
                yield batch

    def _read(self, values: range, days: Days) -> Iterator[pa.RecordBatch]:
        """The batches that may have any of those slice values and days, with joint numbers."""
        kinds: dict[str, Kind] = {SLICE_NUMBER: "slices"}
        kinds |= dict.fromkeys(self.state.topic_keys, "topics")
        for file, batches in groupby(self._batches_with(values, days), lambda batch: batch.file):
            numbers = {key: self.joint.numbers(kind, file.parent) for key, kind in kinds.items()}
            with open_file(file) as reader:
                for rows in (reader.get_batch(batch.place) for batch in batches):
                    own = {name: rows[name] for name in self._schema.names}
                    yield pa.record_batch(own | {key: numbers[key].take(own[key]) for key in kinds})


def _bounds(values: pa.Array) -> list[Any]:
    return list(pc.min_max(values).as_py().values())
