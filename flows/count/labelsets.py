"""A labelset is the bytes of its sorted topic numbers: exact, and quick to group."""

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

Offsets = npt.NDArray[np.int64]


def offsets_of(sizes: pl.Series) -> Offsets:
    return np.concatenate([[0], sizes.cast(pl.Int64).cum_sum().to_numpy()])


def pack_sets(topics: pl.Series, offsets: Offsets) -> pa.Array:
    numbers = topics.to_numpy()
    buffers = [None, pa.py_buffer(offsets * numbers.itemsize), pa.py_buffer(numbers)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def unpack_sets(sets: pa.Array) -> tuple[pl.Series, Offsets]:
    """The topics and offsets of sets that were packed from 32-bit numbers."""
    _, ends, content = sets.cast(pa.large_binary()).buffers()
    offsets = np.frombuffer(ends, np.int64, len(sets) + 1) // 4
    return pl.Series(np.frombuffer(content, np.uint32, offsets[-1])), offsets
