"""Opens a Parquet file, and learns from its footer how to read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.configs.errors import InputError
from tagscore.object_stores import is_failure
from tagscore.runtime import storage
from tagscore.runtime.storage import BATCH_ROWS

_BATCH_BYTES = 8_000_000
_PROBED_ROWS = 64


@contextmanager
def open_parquet(path: str, shown_as: str, **options: Any) -> Iterator[Any]:
    """Tells a damaged file, which is an input error, from failing storage, which may recover."""
    try:
        with storage.open_file(path) as stream:
            yield pq.ParquetFile(
                stream,
                pre_buffer=False,
                buffer_size=1 << 20,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",  # nanoseconds wrap around before 1677
                **options,
            )
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        if isinstance(error, PermissionError):
            raise InputError(f"{shown_as} may not be read by this user. Allow it.") from None
        if is_failure(error):
            raise
        raise InputError(
            f"{shown_as} cannot be read as Parquet: {error}\n"
            "If it is cut off or still being written, write it again or set a `marker`."
        ) from None


def can_be_coded(parquet: Any, column: str) -> bool:
    """Arrow cannot read delta-encoded texts as a dictionary."""
    paths, metadata = parquet.reader.column_paths, parquet.metadata
    if [column] not in paths:
        return False
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(paths.index([column])) for group in groups)
    return not any(name.startswith("DELTA") for chunk in chunks for name in chunk.encodings)


def column_bytes(metadata: Any, name: str) -> int:
    """What the column of that name, in any case, takes in a Parquet file before compression."""
    names = metadata.schema.names
    places = [place for place, each in enumerate(names) if each.casefold() == name.casefold()]
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(group.column(place).total_uncompressed_size for group in groups for place in places)


def batch_rows(parquet: Any, columns: list[str]) -> int:
    """How many rows of those columns make a batch, if they may hold long texts or lists.

    The footer knows each row group's size only as encoded, so the first rows are decoded too.
    """
    first = next(parquet.iter_batches(_PROBED_ROWS, columns=columns, use_threads=False), None)
    if first is None:
        return BATCH_ROWS
    metadata, row_bytes = parquet.metadata, first.nbytes / len(first)
    leaves = [
        place
        for place, path in enumerate(parquet.reader.column_paths)
        if path[0] in first.schema.names
    ]
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = map(group.column, leaves)
        size = sum(chunk.total_uncompressed_size + 16 * chunk.num_values for chunk in chunks)
        row_bytes = max(row_bytes, size / max(1, group.num_rows))
    return max(1, min(BATCH_ROWS, int(_BATCH_BYTES / max(1, row_bytes))))
