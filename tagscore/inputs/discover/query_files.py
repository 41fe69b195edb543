"""A query's rows as Parquet files in scratch space, cut by their dates.

New rows tend to have new dates, so they come in files of their own, and the others need not be
converted or counted again. The files are no partitions, so nothing waits for a late day.
"""

import uuid
from collections.abc import Iterable, Iterator
from datetime import date

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.configs.inputs import Input, Origin
from tagscore.inputs.discover.files import File, Result
from tagscore.inputs.formats.arrow_columns import to_series
from tagscore.inputs.reshape.conversion import needs_reshaping
from tagscore.object_stores import is_remote
from tagscore.runtime import storage, streams
from tagscore.runtime.cache import digest
from tagscore.runtime.workspace import Workspace


def write_files(
    workspace: Workspace, place: str, spec: Origin, batches: Iterable[pa.RecordBatch], as_of: date
) -> list[File]:
    """`as_of` is the run's date. Without rows, there is no file."""
    growing: dict[str, _GrowingFile] = {}
    for batch in filter(len, batches):
        column = None if workspace.only_samples else _column_to_cut_by(batch.schema, spec, place)
        for period, rows in _by_period(batch, column, as_of) if column else [("", batch)]:
            if period not in growing:
                growing[period] = _GrowingFile(workspace, batch.schema)
            growing[period].add(rows)
    return [
        File(f"{place} (rows of {period})" if period else place, {}, result=file.finish())
        for period, file in sorted(growing.items())
    ]


def _column_to_cut_by(schema: pa.Schema, spec: Origin, place: str) -> str | None:
    """The first that holds dates or timestamps.

    Rows that are reshaped stay together, since that judges a file as a whole: whether it has a
    key at all, say, or whether a failed call was made again.
    """
    nested = [each.name for each in schema if pa.types.is_nested(each.type)]
    if not isinstance(spec, Input) or needs_reshaping(spec, File(place, {}), schema.names, nested):
        return None
    return next((each.name for each in schema if pa.types.is_temporal(each.type)), None)


def _by_period(
    batch: pa.RecordBatch, column: str, as_of: date
) -> Iterator[tuple[str, pa.RecordBatch]]:
    """Each file has its cost, so only the run's month and the one before go by day."""
    days = batch[column].cast(pa.date32()).to_numpy(zero_copy_only=False)
    months, this_month = days.astype("datetime64[M]"), np.datetime64(as_of, "M")
    is_recent = (months == this_month) | (months == this_month - 1)
    order, spans = streams.by_target(np.where(is_recent, days, months).view(np.int64))
    batch = batch.take(order)
    for span in spans.values():
        row = order[span.start]
        period = days[row] if is_recent[row] else months[row]
        yield "no date" if np.isnat(period) else str(period), batch[span]


class _GrowingFile:
    """Rows come in any order, so many of these grow at once, and none can stay open."""

    def __init__(self, workspace: Workspace, schema: pa.Schema) -> None:
        self._workspace, self._schema = workspace, schema
        self._stream = workspace.scratch / uuid.uuid4().hex
        self._rows = 0
        self._hash_sums = np.zeros(2, np.uint64)  # which are the same for any order of the rows

    def add(self, rows: pa.RecordBatch) -> None:
        streams.append(pa.table(rows), self._stream, "lz4")
        frame = pl.DataFrame([to_series(name, rows[name]) for name in rows.schema.names])
        self._hash_sums += np.array([frame.hash_rows(seed).to_numpy().sum() for seed in (1, 2)])
        self._rows += len(rows)

    def finish(self) -> Result:
        file = self._stream.with_suffix(".parquet")
        with pq.ParquetWriter(file, self._schema) as writer:
            for batch in streams.read_local(self._stream):
                writer.write_batch(batch, storage.BATCH_ROWS)
        self._stream.unlink()
        location = str(file)
        if is_remote(self._workspace.shared):
            storage.copy_file(str(file), location := self._workspace.new_shared_path())
        return Result(location, digest(str(self._schema), self._rows, self._hash_sums.tolist()))
