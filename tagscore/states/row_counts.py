"""Counts rows by keys that are small numbers. Sorting them is several times faster than hashing."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import polars as pl

from tagscore.runtime.series import as_numpy, count_runs
from tagscore.runtime.storage import BATCH_ROWS
from tagscore.shards.compiling import Array
from tagscore.shards.hashing import Numbers
from tagscore.shards.kernels import look_up

NO_SEGMENT = 2**32 - 1  # for an article that is left out


class RowCounter:
    """Counts one table by segment and keys, for as many ways to segment its articles as are asked.

    The keys, and what the sums read, are booleans or unsigned integers without nulls. In a sum,
    true counts as 1.
    """

    def __init__(self, table: pl.DataFrame, keys: list[str], sums: Mapping[str, pl.Expr]) -> None:
        self._table, self._keys, self._sums = table, keys, sums
        read = (name for term in sums.values() for name in term.meta.root_names())
        self._terms_read = list(dict.fromkeys(read))
        self._packing = _Packing(table, keys + self._terms_read)

    def count(self, segment_by_article: Numbers) -> Iterator[pl.DataFrame]:
        """For each `segment` and value of the keys, in order: each sum over its rows.

        There is at least one batch. A value that ends one batch may go on in the next.
        """
        segments = int((segment_by_article + np.uint32(1)).max(initial=0))  # NO_SEGMENT wraps to 0
        if segments.bit_length() + self._packing.bits > 64:
            yield self._count_by_hashing(segment_by_article)
            return
        kinds, repeats = count_runs(self._packed_rows(segment_by_article, segments))
        for start in range(0, max(1, len(kinds)), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            yield self._add_up(kinds[batch], repeats[batch])

    def _packed_rows(self, segment_by_article: Numbers, segments: int) -> Array:
        """In order, each as one number with its segment on top. Those left out are cut off."""
        bits = self._packing.bits
        number = np.uint32 if segments.bit_length() + bits <= 32 else np.uint64
        tops: Array = np.minimum(segment_by_article, segments).astype(number, copy=False)
        tops <<= bits
        rows = look_up(tops, self._table["article"].to_numpy())
        rows |= self._packing.packed
        rows.sort()
        return rows[: rows.searchsorted(number(segments << bits))]

    def _add_up(self, kinds: Array, repeats: Numbers) -> pl.DataFrame:
        """From each distinct packed row in order, and how often it came."""
        packing = self._packing
        read = packing.unpack(kinds, self._terms_read)
        terms = pl.DataFrame(read or None, height=len(kinds)).with_columns(**self._sums)

        # The kinds of one value lie together, so its sums are what running totals gain over them.
        last_kinds = _ends_of_runs(kinds >> packing.bits_below(self._keys))
        values = kinds.take(last_kinds)
        counted = {"segment": (values >> packing.bits).astype(np.uint32, copy=False)}
        counted |= packing.unpack(values, self._keys)
        for name in self._sums:
            totals = np.multiply(as_numpy(terms[name]), repeats, dtype=np.int64)
            counted[name] = np.diff(totals.cumsum(out=totals).take(last_kinds), prepend=0)
        return pl.DataFrame(counted)

    def _count_by_hashing(self, segment_by_article: Numbers) -> pl.DataFrame:
        segment = look_up(segment_by_article, self._table["article"].to_numpy())
        rows = self._table.with_columns(segment=segment, **self._sums)
        keys, summed = ["segment", *self._keys], pl.col(list(self._sums)).cast(pl.Int64).sum()
        return rows.filter(pl.col("segment") != NO_SEGMENT).group_by(keys).agg(summed).sort(keys)


def _ends_of_runs(values: Array) -> Array:
    is_last = np.ones(len(values), np.bool_)
    is_last[:-1] = values[1:] != values[:-1]
    return np.flatnonzero(is_last)


class _Packing:
    """Each row as one number, with the first column in its highest bits."""

    def __init__(self, table: pl.DataFrame, names: list[str]) -> None:
        self._rows = table.height
        self._columns = columns = {name: as_numpy(table[name]) for name in names}
        self._widths = {
            name: int(each.max(initial=0)).bit_length() for name, each in columns.items()
        }
        self._shifts: dict[str, int] = {}
        self.bits = 0
        for name in reversed(columns):
            self._shifts[name] = self.bits
            self.bits += self._widths[name]

    def bits_below(self, first_columns: list[str]) -> int:
        """Those that the other columns take."""
        return self.bits - sum(self._widths[name] for name in first_columns)

    @cached_property
    def packed(self) -> Array:
        """In the narrowest type that holds them."""
        packed = np.zeros(self._rows, np.min_scalar_type(2**self.bits - 1))
        for name, width in self._widths.items():
            if width:
                packed <<= width
                np.bitwise_or(packed, self._columns[name], out=packed, casting="unsafe")
        return packed

    def unpack(self, packed: Array, names: list[str]) -> dict[str, Array]:
        return {
            name: ((packed >> self._shifts[name]) & (2 ** self._widths[name] - 1)).astype(
                self._columns[name].dtype, copy=False
            )
            for name in names
        }
