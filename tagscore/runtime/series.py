"""Small operations on columns, which several stages need."""

from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.runtime.compiling import Array, kernel

_OFFSETS = {pa.string(): np.int32, pa.large_string(): np.int64, pa.large_binary(): np.int64}


def starts_run(numbers: npt.NDArray[Any]) -> npt.NDArray[np.bool_]:
    """True where a run of equal numbers starts."""
    starts = np.ones(len(numbers), np.bool_)
    starts[1:] = numbers[1:] != numbers[:-1]
    return starts


def without_repeats(numbers: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """One number of each run."""
    starts = starts_run(numbers)
    return numbers if starts.all() else numbers[starts]


def text_offsets(texts: pa.Array) -> npt.NDArray[np.int64]:
    """Where each text starts in Arrow's buffer of their bytes, and where the last one ends.

    The type must be one of those in `_OFFSETS`.
    """
    offsets = np.frombuffer(texts.buffers()[1], _OFFSETS[texts.type])
    return offsets[texts.offset :][: len(texts) + 1].astype(np.int64, copy=False)


def as_numpy(values: pl.Series) -> npt.NDArray[Any]:
    """For a series without nulls. NumPy unpacks flags ten times as fast as Polars does."""
    if values.dtype != pl.Boolean:
        return values.to_numpy()
    flags = values.to_arrow()
    bits = np.unpackbits(np.frombuffer(flags.buffers()[1], np.uint8), bitorder="little")
    return bits[flags.offset : flags.offset + len(flags)].view(np.bool_)


def changes(values: pl.Series) -> pl.Series:
    """True for the first value, and for each that differs from the one before."""
    first = pl.Series(values.name, [True][: len(values)], pl.Boolean)
    return first.append(values[1:].ne_missing(values[:-1])).rechunk()


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def stack(columns: list[pl.Series]) -> pl.Series:
    """One after the other. Work on thousands of columns is far quicker when they are one."""
    return pl.concat(columns, rechunk=True)


def spread(places: pl.Series, values: pl.Series, length: int) -> pl.Series:
    """A series of `length` with the numbers `values` at `places`, and nulls elsewhere."""
    return pl.repeat(None, length, dtype=values.dtype, eager=True).scatter(places, values)


@kernel
def look_up(table: Array, numbers: Array) -> Array:
    """`table[numbers]`, without the widening and the checks that make NumPy's take far slower."""
    found = np.empty(len(numbers), table.dtype)
    for row in range(len(numbers)):
        found[row] = table[numbers[row]]
    return found


@kernel
def find_used(numbers: Array, count: int) -> Array:
    """Whether each number below `count` is among them."""
    is_used = np.zeros(count, np.bool_)
    for number in numbers:
        is_used[number] = True
    return is_used
