"""Files that grow by a few rows at a time. Each is a row of Arrow streams, so none stays open."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow as pa


def append(rows: pa.Table, file: Path, compression: str | None = None) -> None:
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with (
        pa.OSFile(str(file), "ab") as sink,
        pa.ipc.new_stream(sink, rows.schema, options=options) as stream,
    ):
        stream.write_table(rows)


def read_all(file: pa.NativeFile) -> Iterator[pa.RecordBatch]:
    options = pa.ipc.IpcReadOptions(use_threads=False)
    while file.tell() < file.size():
        yield from pa.ipc.open_stream(file, options=options)


def read_local(file: Path) -> Iterator[pa.RecordBatch]:
    """A file to which nothing was appended does not exist, and has no rows."""
    if file.exists():
        with pa.OSFile(str(file)) as opened:
            yield from read_all(opened)


def by_target(targets: npt.NDArray[np.integer]) -> tuple[npt.NDArray[np.intp], dict[int, slice]]:
    """The order that puts rows with the same target together, and each target's part of it."""
    order = np.argsort(targets, kind="stable")
    found, starts, counts = np.unique(targets.take(order), return_index=True, return_counts=True)
    return order, dict(zip(found.tolist(), map(slice, starts, starts + counts), strict=True))
