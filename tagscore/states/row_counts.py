"""Counts rows by keys that are small numbers. Sorting them is several times faster than hashing."""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.runtime.series import as_numpy, changes, running_total

ROWS = "rows"


def count_rows(table: pl.DataFrame, keys: list[str], sums: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """For each value of the keys, in order: each sum over its rows, in which true counts as 1.

    The keys, and what the sums read, are booleans or unsigned integers without nulls.
    """
    read = [name for term in sums.values() for name in term.meta.root_names()]
    kinds = _distinct_rows(table.select(list(dict.fromkeys(keys + read))))
    terms = kinds.select(**{name: term * pl.col(ROWS) for name, term in sums.items()})

    # A value's rows lie together, so its sums are what running totals gain over them.
    starts_value = reduce(or_, (changes(kinds[key]) for key in keys))
    ends_value = starts_value.shift(-1, fill_value=True)
    totals = pl.DataFrame([running_total(term) for term in terms])
    gains = [total - total.shift(fill_value=0) for total in totals.filter(ends_value)]
    return kinds[keys].filter(ends_value).hstack(gains)


def _distinct_rows(table: pl.DataFrame) -> pl.DataFrame:
    """In order, each with how often it occurs. A row is sorted as one number, if it fits in one."""
    columns = {column.name: as_numpy(column) for column in table}
    widths = {name: int(values.max(initial=0)).bit_length() for name, values in columns.items()}
    if (bits := sum(widths.values())) > 64:
        return table.group_by(table.columns).len(ROWS).sort(table.columns)

    first, *others = [name for name in columns if widths[name]] or columns
    packed: npt.NDArray[Any] = columns[first].astype(np.uint32 if bits <= 32 else np.uint64)
    for name in others:
        packed <<= widths[name]
        packed |= columns[name]
    packed.sort()
    runs = pl.Series(packed).rle().struct.unnest()

    distinct, unpacked = runs["value"].to_numpy(), {}
    for name, values in columns.items():
        bits -= widths[name]
        unpacked[name] = ((distinct >> bits) & (2 ** widths[name] - 1)).astype(values.dtype)
    return pl.DataFrame(unpacked | {ROWS: runs["len"].to_numpy()})
