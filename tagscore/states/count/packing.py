"""Adds up rows of small numbers. Polars sorts those several times faster than it hashes them.

Each row is packed into one number. From its highest bits down, that holds the row's segment, its
keys, and what it adds to each sum. Once these numbers are sorted, equal rows lie together, and so
do all rows with the same segment and keys.
"""

from collections.abc import Iterator
from typing import Self, cast

import numpy as np
import polars as pl

from tagscore.matching.segments import Segments
from tagscore.runtime.series import as_numpy
from tagscore.runtime.storage import BATCH_ROWS

_PACKED, _TIMES = pl.col("value"), pl.col("len")  # as `rle` names them


class PackedRows:
    """One table, which may be added up for several slices."""

    def __init__(self, rows: pl.DataFrame, keys: list[str], widths: dict[str, int]) -> None:
        self._articles, self._types, self._widths = rows["article"], rows.schema, widths
        self._keys, self._sums = keys, [name for name in widths if name not in keys]
        self._shifts: dict[str, int] = {}
        self._bits = 0
        for name in reversed(widths):
            self._shifts[name] = self._bits
            self._bits += widths[name]

        self._packed = np.zeros(rows.height, _type_for(self._bits))
        for name, width in widths.items():
            if width:
                self._packed <<= width
                self._packed |= as_numpy(rows[name]).astype(self._packed.dtype, copy=False)

    @classmethod
    def of(cls, rows: pl.DataFrame, keys: list[str], sums: list[str], articles: int) -> Self | None:
        """None, unless a row fits in 64 bits beside the segment of any of that many articles."""
        columns = [rows[name] for name in [*keys, *sums]]
        if not all(map(_has_only_counts, columns)):
            return None
        widths = {column.name: _highest(column).bit_length() for column in columns}
        fits = articles.bit_length() + sum(widths.values()) <= 64
        return cls(rows, keys, widths) if fits else None

    def add_up(self, segments: Segments) -> Iterator[pl.DataFrame]:
        """The sums for each `segment` and value of the keys, in that order.

        There is at least one batch. A value that ends one batch may go on in the next.
        """
        kind = _type_for(segments.rows.height.bit_length() + self._bits)
        packed = segments.of(self._articles).to_numpy().astype(kind)
        packed <<= self._bits
        packed |= self._packed
        distinct = pl.Series(packed).sort(multithreaded=False).rle().struct.unnest()
        del packed
        for start in range(0, max(1, distinct.height), BATCH_ROWS):
            yield self._add_up_distinct(distinct.slice(start, BATCH_ROWS))

    def _add_up_distinct(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A run of rows with the same segment and keys gets what running totals gain over it."""
        group = _PACKED // 2 ** sum(self._widths[name] for name in self._sums)
        totals = {
            name: (self._unpacked(name).cast(pl.Int64) * _TIMES).cum_sum() for name in self._sums
        }
        last_rows = rows.select(_PACKED, **totals).filter(group.ne_missing(group.shift(-1)))
        return last_rows.select(
            (_PACKED // 2**self._bits).cast(pl.UInt32).alias("segment"),
            *(self._unpacked(key).cast(self._types[key]).alias(key) for key in self._keys),
            pl.col(self._sums) - pl.col(self._sums).shift(fill_value=0),
        )

    def _unpacked(self, name: str) -> pl.Expr:
        return (_PACKED // (1 << self._shifts[name])) & ((1 << self._widths[name]) - 1)


def _has_only_counts(column: pl.Series) -> bool:
    """Whether all of its values are flags, or whole numbers from 0."""
    is_whole = column.dtype == pl.Boolean or column.dtype.is_integer()
    is_negative = column.dtype.is_signed_integer() and (column < 0).any()
    return is_whole and not is_negative and not column.has_nulls()


def _highest(column: pl.Series) -> int:
    return cast(int, column.max() or 0)


def _type_for(bits: int) -> type[np.unsignedinteger]:
    return np.uint32 if bits <= 32 else np.uint64
