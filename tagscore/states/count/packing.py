"""Counts rows by keys that are small numbers. Sorting them is several times faster than hashing.

Each row is packed into one number. From its highest bits down, that holds the row's segment, its
keys, and the columns that the sums read. Once these numbers are sorted, equal rows lie together,
and so do all rows with the same segment and keys.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.matching.lists import append_bits
from tagscore.runtime.compiling import Array
from tagscore.runtime.series import as_numpy, count_runs, look_up, starts_run
from tagscore.runtime.storage import BATCH_ROWS
from tagscore.shards.hashing import Numbers


class Segmenting(NamedTuple):
    """One way to put a shard's articles into segments, which may be coarser than its own."""

    by_article: Numbers
    no_segment: int  # the number after the last segment's, for the articles that are left out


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

    def count(self, segmenting: Segmenting) -> Iterator[pl.DataFrame]:
        """For each `segment` and value of the keys, in order: each sum over its rows.

        There is at least one batch. A value that ends one batch may go on in the next.
        """
        bits = segmenting.no_segment.bit_length() + self._packing.bits
        if bits > 64:
            yield self._count_by_hashing(segmenting)
            return
        rows = self._sorted_rows(segmenting, np.uint32 if bits <= 32 else np.uint64)
        distinct, repeats = count_runs(rows)
        del rows
        for start in range(0, max(1, len(distinct)), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            yield self._add_up(distinct[batch], repeats[batch])

    def _sorted_rows(self, segmenting: Segmenting, dtype: type[np.unsignedinteger]) -> Array:
        """The packed rows as numbers of that type. Those that are left out come last, and go."""
        shift = self._packing.bits
        shifted_segments = np.left_shift(segmenting.by_article, shift, dtype=dtype)
        rows = look_up(shifted_segments, self._table["article"].to_numpy())
        rows |= self._packing.packed
        rows.sort()
        return rows[: rows.searchsorted(dtype(segmenting.no_segment << shift))]

    def _add_up(self, distinct: Array, repeats: Numbers) -> pl.DataFrame:
        """From each distinct packed row in order, and how often it came."""
        packing = self._packing
        read = packing.unpack(distinct, self._terms_read)
        terms = pl.DataFrame(read or None, height=len(distinct)).with_columns(**self._sums)

        # Each run of rows with one segment and value of the keys gives a row of the result.
        run_starts = np.flatnonzero(starts_run(distinct >> packing.bits_below(self._keys)))
        first_rows = distinct.take(run_starts)
        counted = {"segment": (first_rows >> packing.bits).astype(np.uint32, copy=False)}
        counted |= packing.unpack(first_rows, self._keys)

        # A run's sum is what a running total gains over it.
        bounds = np.append(run_starts, len(distinct))
        totals = np.zeros(len(distinct) + 1, np.int64)
        for name in self._sums:
            np.multiply(as_numpy(terms[name]), repeats, dtype=np.int64).cumsum(out=totals[1:])
            counted[name] = np.diff(totals.take(bounds))
        return pl.DataFrame(counted)

    def _count_by_hashing(self, segmenting: Segmenting) -> pl.DataFrame:
        segment = look_up(segmenting.by_article, self._table["article"].to_numpy())
        rows = self._table.with_columns(segment=segment, **self._sums)
        rows = rows.filter(pl.col("segment") != segmenting.no_segment)
        keys, summed = ["segment", *self._keys], pl.col(list(self._sums)).cast(pl.Int64).sum()
        return rows.group_by(keys).agg(summed).sort(keys)


class _Packing:
    """Each row's columns as one number, with the first column in its highest bits."""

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
        packed = np.zeros(self._rows, np.uint32 if self.bits <= 32 else np.uint64)
        for name, width in self._widths.items():
            if width:
                append_bits(packed, self._columns[name], width)
        return packed

    def unpack(self, packed: Array, names: list[str]) -> dict[str, Array]:
        return {
            name: ((packed >> self._shifts[name]) & (2 ** self._widths[name] - 1)).astype(
                self._columns[name].dtype, copy=False
            )
            for name in names
        }
