"""Counts rows by keys that are small numbers. Sorting them is several times faster than hashing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.runtime.series import as_numpy

Array = npt.NDArray[Any]


def count_rows(table: pl.DataFrame, keys: list[str], sums: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """For each value of the keys, in order: each sum over its rows, in which true counts as 1.

    The keys, and what the sums read, are booleans or unsigned integers without nulls.
    """
    read = [name for term in sums.values() for name in term.meta.root_names()]
    rows = _Packing({name: as_numpy(table[name]) for name in keys + read})
    if rows.bits > 64 or table.is_empty():
        summed = pl.col(list(sums)).cast(pl.Int64).sum()
        return table.with_columns(**sums).group_by(keys).agg(summed).sort(keys)

    runs = pl.Series(rows.sorted()).rle().struct
    kinds, repeats = runs.field("value").to_numpy(), runs.field("len").to_numpy()
    terms = pl.DataFrame(rows.unpack(kinds, read or keys)).with_columns(**sums)

    # The kinds of one value lie together, so its sums are what running totals gain over them.
    last_kinds = _ends_of_runs(kinds >> rows.shifts[keys[-1]])
    counted = rows.unpack(kinds.take(last_kinds), keys)
    for name in sums:
        totals = (as_numpy(terms[name]) * repeats).cumsum(dtype=np.int64).take(last_kinds)
        counted[name] = np.diff(totals, prepend=0)
    return pl.DataFrame(counted)


def _ends_of_runs(values: Array) -> Array:
    return np.flatnonzero(np.append(values[1:] != values[:-1], True))


class _Packing:
    """Each row as one number, with the first column in its highest bits."""

    def __init__(self, columns: dict[str, Array]) -> None:
        self._columns = columns
        self._widths = {
            name: int(each.max(initial=0)).bit_length() for name, each in columns.items()
        }
        self.shifts: dict[str, int] = {}
        self.bits = 0
        for name in reversed(columns):
            self.shifts[name] = self.bits
            self.bits += self._widths[name]

    def sorted(self) -> Array:
        first, *others = [name for name, width in self._widths.items() if width] or self._columns
        packed: Array = self._columns[first].astype(np.uint32 if self.bits <= 32 else np.uint64)
        for name in others:
            packed <<= self._widths[name]
            packed |= self._columns[name]
        packed.sort()
        return packed

    def unpack(self, packed: Array, names: list[str]) -> dict[str, Array]:
        return {
            name: ((packed >> self.shifts[name]) & (2 ** self._widths[name] - 1)).astype(
                self._columns[name].dtype, copy=False
            )
            for name in names
        }
