"""The loops over numbers and lists that no library offers, compiled by Numba.

Lists lie end to end: list a has the items from starts[a] to starts[a + 1].
"""

import numpy as np

from tagscore.shards.compiling import Array, U, kernel


@kernel
def look_up(table: Array, numbers: Array) -> Array:
    """`table[numbers]`, without the widening and the checks that make NumPy's take far slower."""
    found = np.empty(len(numbers), table.dtype)
    for row in range(len(numbers)):
        found[row] = table[numbers[row]]
    return found


@kernel
def count_reached(bars: Array, values: Array) -> Array:
    """How many of the bars each value reaches.

    Comparing it with all of them is quicker than NumPy's search, even for the 1,000 of a full grid.
    """
    counts = np.empty(len(values), np.uint16)
    for row, value in enumerate(values):
        reached = 0
        for bar in range(len(bars)):
            reached += bars[bar] <= value
        counts[row] = reached
    return counts


@kernel
def append_bits(packed: Array, values: Array, width: int) -> None:
    """Shift each packed number up by that many bits, and put its value into them."""
    for row in range(len(packed)):
        packed[row] = U(packed[row]) << U(width) | U(values[row])


@kernel
def find_used(numbers: Array, count: int) -> Array:
    """Whether each number below `count` is among them."""
    is_used = np.zeros(count, np.bool_)
    for number in numbers:
        is_used[number] = True
    return is_used


@kernel
def sum_before(counts: Array) -> Array:
    """For each place, and for one past the last, the sum of the counts before it."""
    sums = np.empty(len(counts) + 1, np.uint32)
    sums[0] = total = np.uint32(0)
    for place in range(len(counts)):
        total += np.uint32(counts[place])
        sums[place + 1] = total
    return sums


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
def reorder_lists(starts: Array, items: Array, order: Array) -> Array:
    """The items, with their lists in that order. It has each list once."""
    reordered, place = np.empty_like(items), U(0)
    for number in order:
        for item in range(U(starts[number]), U(starts[number + 1])):
            reordered[place] = items[item]
            place += U(1)
    return reordered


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
