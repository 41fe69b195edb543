"""Stored rows lie in Arrow files, which are several times quicker to read than Parquet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa


def write_file(
    tables: Iterable[pa.Table],
    file: Path,
    batch_rows: int | None = None,
    compression: str | None = None,
) -> None:
    """There must be a table, if only an empty one."""
    tables = iter(tables)
    first = next(tables)
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_file(str(file), first.schema, options=options) as writer:
        for rows in chain([first], tables):
            writer.write_table(rows, batch_rows)


@contextmanager
def open_file(file: Path, columns: list[int] | None = None) -> Iterator[Any]:
    """Its reader, of the columns at those places. What is not compressed is not even copied."""
    options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=columns)
    with pa.memory_map(str(file)) as mapped:
        yield pa.ipc.open_file(mapped, options=options)
