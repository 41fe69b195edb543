"""Puts rows with equal keys together. Keys are small numbers, so a counting sort does it."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.runtime.series import starts_run
from tagscore.shards.hashing import Numbers
from tagscore.shards.kernels import look_up, sort_rows
from tagscore.shards.lists import Lists


class Groups(NamedTuple):
    lists: Lists  # one for each value of the keys, in their order
    rows: Numbers  # the lists' items

    @property
    def first_rows(self) -> Numbers:
        return self.rows.take(self.lists.starts[:-1])


def group_rows(*keys: Numbers) -> Groups:
    """The rows' numbers, by their keys. A key takes memory for every number up to its highest."""
    rows = np.arange(len(keys[0]), dtype=np.uint32)
    varying = [key for key in keys if key.any()]
    for key in reversed(varying):
        rows = look_up(rows, sort_rows(look_up(key, rows), int(key.max()) + 1))

    is_boundary = np.zeros(len(rows) + 1, np.bool_)
    is_boundary[[0, -1]] = True
    for key in varying:
        is_boundary[:-1] |= starts_run(look_up(key, rows))
    return Groups(Lists(np.flatnonzero(is_boundary).astype(np.uint32)), rows)


def as_key(column: pl.Series) -> Numbers:
    """A small number for each value, and 0 for null. Numbers and dates keep their order.

    Integers must lie close together, as numbers of things do.
    """
    values = column.to_physical()
    if not values.dtype.is_integer():
        values = values.rank("dense")
    above_least = values.cast(pl.Int32) - (values.min() or 0) + 1
    return above_least.fill_null(0).to_numpy(writable=True).view(np.uint32)
