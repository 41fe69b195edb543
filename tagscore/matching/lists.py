"""Short lists that lie end to end, such as each article's topics, and the loops over them.

List a has the items from starts[a] to starts[a + 1].
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.runtime.compiling import Array, U, kernel
from tagscore.runtime.series import look_up, starts_run
from tagscore.shards.hashing import Numbers

Flags = npt.NDArray[np.bool_]
Values = npt.NDArray[np.float64]

_LONG_LIST = 48  # beyond this, insertion is slower than NumPy's sort


@dataclass(frozen=True)
class Lists:
    """Items that lie end to end, article by article."""

    starts: Numbers  # where each article's begin, and the last one's end

    @classmethod
    def of(cls, sizes: npt.NDArray[Any]) -> Self:
        starts = np.zeros(len(sizes) + 1, np.uint32)
        starts[1:] = sizes
        return cls(starts.cumsum(out=starts))

    @cached_property
    def sizes(self) -> Numbers:
        return np.diff(self.starts)

    def only(self, is_kept: Flags) -> "Lists":
        """The lists of just those items."""
        return Lists(look_up(Lists.of(is_kept).starts, self.starts))

    def articles(self) -> Numbers:
        """Each item's article."""
        return find_lists(self.starts)

    def places(self) -> Numbers:
        """Each item's place in its list, from 1."""
        items = np.arange(1, self.starts[-1] + 1, dtype=np.uint32)
        return items - look_up(self.starts, self.articles())

    def places_by(self, keys: Values) -> Numbers:
        """Each item's place in its list, from 1, if that were sorted by the keys."""
        order = np.arange(len(keys), dtype=np.uint32)
        self.sort(keys.copy(), order)
        places = np.empty_like(order)
        places[order] = self.places()
        return places

    def sums(self, topic: npt.NDArray[Any], by_topic: Values) -> Values:
        """For each list, the sum of its topics' values."""
        return sum_lists(self.starts, topic, by_topic)

    def sums_by_topic(self, topic: npt.NDArray[Any], by_list: Values, topics: int) -> Values:
        """For each of that many topics, the sum of the values of the lists that have it."""
        return sum_by_topic(self.starts, topic, by_list, topics)

    def sort(self, keys: npt.NDArray[Any], rows: Numbers) -> None:
        """Sort each list in place by its keys, keeping equal ones in order. `rows` moves along."""
        for article in np.flatnonzero(self.sizes > _LONG_LIST):
            items = slice(self.starts[article], self.starts[article + 1])
            order = keys[items].argsort(kind="stable")
            keys[items], rows[items] = keys[items][order], rows[items][order]
        sort_lists(self.starts, keys, rows)


class Groups(NamedTuple):
    lists: Lists  # one for each value of the keys, in their order
    rows: Numbers  # the lists' items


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


@kernel
def find_lists(starts: Array) -> Array:
    """For each item, the number of its list."""
    ends_here = np.zeros(starts[-1] + 1, np.uint32)
    for end in starts[1:]:
        ends_here[end] += 1
    number = np.uint32(0)
    for item in range(len(ends_here)):
        number += ends_here[item]
        ends_here[item] = number
    return ends_here[:-1]


@kernel
def sort_rows(key: Array, count: int) -> Array:
    """The row numbers in the stable order of their keys, which are below `count`."""
    free = np.zeros(count + 1, np.uint32)  # for each key, the next place of its rows
    for number in key:
        free[number + 1] += 1
    for number in range(count):
        free[number + 1] += free[number]
    rows = np.empty(len(key), np.uint32)
    for row, number in enumerate(key):
        rows[free[number]] = row
        free[number] += 1
    return rows


@kernel
def sort_lists(starts: Array, keys: Array, rows: Array) -> None:
    """Sort each list in place by its keys, keeping equal ones in order. `rows` moves with them.

    This sorts by insertion, so a long list had better be in order already.
    """
    for article in range(len(starts) - 1):
        start = U(starts[article])
        for item in range(start + U(1), U(starts[article + 1])):
            key, row, place = keys[item], rows[item], U(item)
            while place > start and keys[place - U(1)] > key:
                keys[place], rows[place] = keys[place - U(1)], rows[place - U(1)]
                place -= U(1)
            keys[place], rows[place] = key, row


@kernel
def join_lists(starts: Array, items: Array, group: Array, group_starts: Array) -> Array:
    """The items, with the lists of each group end to end from where that group starts."""
    joined, free = np.empty_like(items), group_starts.copy()
    for number in range(len(group)):
        place = U(free[group[number]])
        for item in range(U(starts[number]), U(starts[number + 1])):
            joined[place] = items[item]
            place += U(1)
        free[group[number]] = place
    return joined


@kernel
def least_of_lists(starts: Array, keys: Array, ties: Array, most: int) -> Array:
    """The places of up to `most` items of each list: those with the least keys, then `ties`."""
    kept, end = np.empty(len(keys), np.uint32), U(0)
    for number in range(len(starts) - 1):
        start = end
        for item in range(U(starts[number]), U(starts[number + 1])):
            place = end
            while place > start:
                other = kept[place - U(1)]
                if (keys[other], ties[other]) <= (keys[item], ties[item]):
                    break
                kept[place] = other
                place -= U(1)
            kept[place] = item
            end = min(end + U(1), start + U(most))
    return kept[:end]


@kernel
def sum_lists(starts: Array, topic: Array, by_topic: Array) -> Array:
    """For each list, the sum of its topics' values."""
    sums = np.zeros(len(starts) - 1)
    for article in range(len(sums)):
        total = 0.0
        for item in range(U(starts[article]), U(starts[article + 1])):
            total += by_topic[topic[item]]
        sums[article] = total
    return sums


@kernel
def sum_by_topic(starts: Array, topic: Array, by_list: Array, topics: int) -> Array:
    """For each topic, the sum of the values of the lists that have it."""
    sums = np.zeros(topics)
    for article in range(len(by_list)):
        for item in range(U(starts[article]), U(starts[article + 1])):
            sums[topic[item]] += by_list[article]
    return sums
