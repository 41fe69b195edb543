"""The loops over numbers and lists that no library offers, compiled by Numba.

Lists lie end to end: list a has the items from starts[a] to starts[a + 1].
"""

from typing import Any

import numpy as np

from tagscore.shards.compiling import Array, U, helper, kernel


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
def list_rows(article: Array, articles: int) -> tuple[Array, Array]:
    """Each article's row numbers, in their order: the lists' starts, and their items."""
    starts = np.zeros(articles + 1, np.uint32)
    if (article[:-1] <= article[1:]).all():  # as most files have them, which is quicker
        for row, number in enumerate(article):
            starts[U(number) + U(1)] = row + 1
        for number in range(articles):  # an article without rows ends where it starts
            starts[number + 1] = max(starts[number], starts[number + 1])
        return starts, np.arange(len(article), dtype=np.uint32)

    for number in article:
        starts[number + 1] += 1
    for number in range(articles):
        starts[number + 1] += starts[number]
    free, rows = starts.copy(), np.empty(len(article), np.uint32)
    for row, number in enumerate(article):
        rows[free[number]] = row
        free[number] += 1
    return starts, rows


@helper
def _insert(keys: Array, rows: Array, start: U, end: U, key: Any, row: Any) -> U:
    """Put one more key and its row into a sorted list, after any equal ones. Returns its place."""
    place = end
    while place > start and keys[place - U(1)] > key:
        keys[place], rows[place] = keys[place - U(1)], rows[place - U(1)]
        place -= U(1)
    keys[place], rows[place] = key, row
    return place


@kernel
def sort_lists(starts: Array, keys: Array, rows: Array) -> None:
    """Sort each list in place by its keys, keeping equal ones in order. `rows` moves with them.

    This sorts by insertion, so a long list had better be in order already.
    """
    for article in range(len(starts) - 1):
        start = U(starts[article])
        for item in range(start + U(1), U(starts[article + 1])):
            _insert(keys, rows, start, U(item), keys[item], rows[item])


@kernel
def keep_pairs(
    starts: Array, rows: Array, topic_by_row: Array, unknown_topic: int, is_counted: Array
) -> tuple[Array, Array, Array, Array]:
    """Close lists of rows up in place, to the first row of each known topic of a counted article.

    They are sorted by topic on the way, as in `sort_lists`. Returns the new starts and the topics,
    and for each article its repeated rows and its unknown ones.
    """
    new_starts, topic = np.zeros(len(starts), np.uint32), np.empty(len(rows), np.uint32)
    repeated, unknown = np.zeros(len(is_counted), np.uint32), np.zeros(len(is_counted), np.uint32)
    for article in range(len(is_counted)):
        start = end = U(new_starts[article])
        for item in range(U(starts[article]), U(starts[article + 1])):
            current = topic_by_row[rows[item]]
            if current >= unknown_topic:
                unknown[article] += current == unknown_topic
                continue
            place = _insert(topic, rows, start, end, current, rows[item])
            if place > start and topic[place - U(1)] == current:
                repeated[article] += 1
                for later in range(place, end):  # it is taken out again
                    topic[later], rows[later] = topic[later + U(1)], rows[later + U(1)]
            else:
                end += U(1)
        new_starts[article + 1] = end if is_counted[article] else start
    return new_starts, topic[: new_starts[-1]], repeated, unknown


@kernel
def merge_lists(
    true_starts: Array, true_topic: Array, model_starts: Array, model_topic: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """The union of each article's two sorted lists.

    Returns its starts, and for each item its article, its topic and whether each list has it.
    """
    most = len(true_topic) + len(model_topic)
    starts = np.zeros(len(true_starts), np.uint32)
    article, topic = np.empty(most, np.uint32), np.empty(most, np.uint32)
    is_true, is_mentioned = np.empty(most, np.bool_), np.empty(most, np.bool_)
    cell = true = model = U(0)
    past_the_end = np.uint32(2**32 - 1)
    for number in range(len(starts) - 1):
        true_end, model_end = U(true_starts[number + 1]), U(model_starts[number + 1])
        while true < true_end or model < model_end:
            next_true = true_topic[true] if true < true_end else past_the_end
            next_mentioned = model_topic[model] if model < model_end else past_the_end
            article[cell], topic[cell] = number, min(next_true, next_mentioned)
            is_true[cell] = next_true <= next_mentioned
            is_mentioned[cell] = next_mentioned <= next_true
            true += U(is_true[cell])
            model += U(is_mentioned[cell])
            cell += U(1)
        starts[number + 1] = cell
    return starts, article[:cell], topic[:cell], is_true[:cell], is_mentioned[:cell]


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
