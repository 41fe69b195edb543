"""A labelset is the bytes of its sorted topic numbers: exact, and quick to group."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

Offsets = npt.NDArray[np.int64]

# Sets are read again on every run, so they are stored in the form that decodes fastest.
PLAIN = {"compression": "none", "use_dictionary": ["day", "articles"], "write_statistics": False}


def pack_sets(topics: npt.NDArray[np.unsignedinteger], offsets: Offsets) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets * topics.itemsize), pa.py_buffer(topics)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def unpack_sets(sets: pa.Array, topics: int) -> tuple[npt.NDArray[np.unsignedinteger], Offsets]:
    kind = number_type(topics)
    _, ends, content = sets.cast(pa.large_binary()).buffers()
    offsets = np.frombuffer(ends, np.int64, len(sets) + 1) // kind.itemsize
    return np.frombuffer(content, kind, offsets[-1]), offsets


def number_type(topics: int) -> np.dtype[np.unsignedinteger]:
    return np.dtype(np.uint16 if topics <= 2**16 else np.uint32)


def write_labelsets(pairs: pl.DataFrame, days: pl.Series, topics: pl.Series, file: Path) -> None:
    """One row per day and non-empty set: its articles, and a hash that is the same in any shard.

    The pairs are sorted by article and topic. `days` is by article, and `topics` by number.
    """
    runs = pairs["article"].rle().struct
    offsets = np.concatenate([[0], runs.field("len").cast(pl.Int64).cum_sum().to_numpy()])
    sets = pack_sets(pairs["topic"].to_numpy().astype(number_type(len(topics))), offsets)
    rows = pl.DataFrame({"day": days.gather(runs.field("value")), "topics": pl.Series(sets)})
    counted = [
        of_day.group_by("topics").len("articles").with_columns(day=pl.lit(day, pl.Date))
        for (day,), of_day in rows.group_by("day")
    ]
    schema = {"topics": pl.Binary, "articles": pl.UInt32, "day": pl.Date}
    table = pl.concat(counted or [pl.DataFrame(schema=schema)], rechunk=True).to_arrow()
    members, offsets = unpack_sets(table["topics"].combine_chunks(), len(topics))
    hashes = np.add.reduceat(topics.hash().to_numpy().take(members), offsets[:-1])
    pq.write_table(table.append_column("hash", pa.array(hashes)), file, **PLAIN)
