"""A query's rows as Parquet files in scratch space. With dates, each day has its own.

So they are a partitioned export to the rest of the pipeline: only the days that changed are
converted and counted again, and a day that is late shows.
"""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.inputs.columns import find_column
from tagscore.inputs.discover.files import File, Partition, Result, partition_name
from tagscore.inputs.formats.arrow_columns import to_series
from tagscore.inputs.values import read_dates
from tagscore.object_stores import is_remote
from tagscore.runtime import storage, streams
from tagscore.runtime.cache import digest
from tagscore.runtime.workspace import Workspace


@dataclass
class _Part:
    """The rows of one partition. They come in any order, so they are gathered in a stream."""

    partition: Partition
    stream: Path
    rows: int = 0
    hash_sums: npt.NDArray[np.uint64] = field(default_factory=lambda: np.zeros(2, np.uint64))

    def add(self, rows: pa.RecordBatch) -> None:
        streams.append(pa.table(rows), self.stream, "lz4")
        frame = pl.DataFrame([to_series(name, rows[name]) for name in rows.schema.names])
        self.hash_sums += np.array([frame.hash_rows(seed).to_numpy().sum() for seed in (1, 2)])
        self.rows += len(rows)

    def finish(self, schema: pa.Schema, workspace: Workspace) -> Result:
        file = self.stream.with_suffix(".parquet")
        with pq.ParquetWriter(file, schema) as writer:
            for batch in streams.read_local(self.stream):
                writer.write_batch(batch, storage.BATCH_ROWS)
        self.stream.unlink()
        location = str(file)
        if is_remote(workspace.shared):
            storage.copy_file(str(file), location := workspace.new_shared_path())
        return Result(location, digest(str(schema), self.rows, self.hash_sums.tolist()))


def write_result(
    workspace: Workspace,
    place: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    date_column: str | None,
) -> list[File]:
    """Each file's checksum is the same for any order of its rows. Without rows, there is none."""
    key = _partition_key(schema, date_column, place)
    parts: dict[str, _Part] = {}
    for batch in filter(len, batches):
        for partition, rows in _by_day(batch, key, place) if key else [({}, batch)]:
            name = f"{place} ({partition_name(partition)})" if key else place
            if name not in parts:
                parts[name] = _Part(partition, workspace.scratch / uuid.uuid4().hex)
            parts[name].add(rows)
    return [
        File(name, part.partition, result=part.finish(schema, workspace))
        for name, part in sorted(parts.items())
    ]


def _partition_key(schema: pa.Schema, date_column: str | None, place: str) -> str | None:
    """That column, if the result has it as dates or timestamps."""
    name = find_column(date_column, schema.names, place) if date_column else None
    return name if name and pa.types.is_temporal(schema.field(name).type) else None


def _by_day(
    batch: pa.RecordBatch, key: str, place: str
) -> Iterator[tuple[Partition, pa.RecordBatch]]:
    days = read_dates([to_series(key, batch[key])], None, place)
    order, spans = streams.by_target(days.rank("dense").fill_null(0).to_numpy())
    batch, days = batch.take(order), days.gather(order)
    for span in spans.values():
        day = days[int(span.start)]
        yield {key: day.isoformat() if day else None}, batch[span]
