"""The loops that no library offers, compiled by Numba.

Texts are as Arrow holds them: text i is data[offsets[i]:offsets[i + 1]]. Lists are alike: article a
has the items from starts[a] to starts[a + 1].
"""

from typing import Any

import numpy as np
import numpy.typing as npt

from tagscore.shards.compiling import helper, kernel, prefetch

Array = npt.NDArray[Any]
U = np.uint64  # unsigned indexes spare Numba a check for negative ones

_AHEAD = 16  # look-ups that take about as long as one wait for memory


@helper
def _word(data: Array, start: U) -> U:
    """Eight bytes as a little-endian number. This compiles to one load."""
    word = U(0)
    for place in range(8):
        word |= U(data[start + U(place)]) << U(8 * place)
    return word


@helper
def _last_word(data: Array, start: U, end: U) -> U:
    """A text's last eight bytes, or all of a shorter one."""
    if end - start >= U(8):
        return _word(data, end - U(8))
    word = U(0)
    for place in range(end - start):
        word |= U(data[start + U(place)]) << U(8 * place)
    return word


@helper
def _mix(value: U) -> U:
    value *= U(0x9E3779B97F4A7C15)
    return value ^ (value >> U(32))


@helper
def _hash(data: Array, start: U, end: U) -> U:
    """Homes and the order of examples rest on this, so it does not come from a library."""
    value, place = _mix(end - start), start
    while place + U(8) < end:
        value = _mix(value ^ _word(data, place))
        place += U(8)
    return _mix(_mix(value ^ _last_word(data, start, end)))


@helper
def _is_same(data: Array, start: U, end: U, other: Array, other_start: U, other_end: U) -> bool:
    difference = (end - start) ^ (other_end - other_start)
    if not difference:
        difference = _last_word(data, start, end) ^ _last_word(other, other_start, other_end)
        while start + U(8) < end:
            difference |= _word(data, start) ^ _word(other, other_start)
            start += U(8)
            other_start += U(8)
    return not difference


@kernel
def hash_texts(offsets: Array, data: Array, kept_bits: U) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        hashes[row] = _hash(data, U(offsets[row]), U(offsets[row + 1])) & kept_bits
    return hashes


@kernel
def find_runs(offsets: Array, data: Array, kept_bits: U) -> tuple[Array, Array, Array]:
    """For each text its run of equal ones, and for each run its first row and its hash.

    There must be at least one text.
    """
    rows = len(offsets) - 1
    run, first_rows = np.zeros(rows, np.uint32), np.zeros(rows, np.uint32)
    runs = U(1)
    for row in range(U(1), U(rows)):
        before, start, end = U(offsets[row - U(1)]), U(offsets[row]), U(offsets[row + U(1)])
        first_rows[runs] = row  # stays only if a run starts here
        runs += U(not _is_same(data, start, end, data, before, start))
        run[row] = runs - U(1)
    hashes = np.empty(runs, np.uint64)
    for number in range(runs):
        first = U(first_rows[number])
        hashes[number] = _hash(data, U(offsets[first]), U(offsets[first + U(1)])) & kept_bits
    return run, first_rows[:runs], hashes


@helper
def _first_slot(value: U, slots: Array) -> U:
    return (value >> U(32)) & U(len(slots) - 1)


@helper
def _next_slot(slot: U, slots: Array) -> U:
    return (slot + U(1)) & U(len(slots) - 1)


@kernel
def fill_slots(slots: Array, hashes: Array) -> None:
    """Enter distinct texts into an empty hash table. A slot holds a text's number plus one."""
    for number in range(len(hashes)):
        slot = _first_slot(hashes[number], slots)
        while slots[slot]:
            slot = _next_slot(slot, slots)
        slots[slot] = number + 1


@helper
def _likely_number(value: U, slots: Array) -> U:
    """That of the text in this hash's first slot, or 0 if there is none."""
    return U(max(slots[_first_slot(value, slots)], 1) - 1)


@helper
def _is_known_as(number: U, data: Array, start: U, end: U, offsets: Array, known: Array) -> bool:
    return _is_same(data, start, end, known, U(offsets[number]), U(offsets[number + U(1)]))


@kernel
def number_texts(
    offsets: Array,
    data: Array,
    rows: Array,
    hashes: Array,
    slots: Array,
    known_offsets: Array,
    known_data: Array,
    known_hashes: Array,
    known: int,
) -> tuple[Array, int]:
    """The numbers of the texts in those rows, which have those hashes, and how many are known now.

    New ones are added, and must have room.
    """
    numbers, expected = np.empty(len(rows), np.uint32), U(0)
    for item in range(len(rows)):
        row, value = U(rows[item]), hashes[item]
        start, end = U(offsets[row]), U(offsets[row + U(1)])
        # Sources tend to have their articles in the same order, which spares the look-up.
        if (
            expected < known
            and known_hashes[expected] == value
            and _is_known_as(expected, data, start, end, known_offsets, known_data)
        ):
            numbers[item] = expected
            expected += U(1)
            continue

        # A look-up waits for memory three times in turn, so each wait is begun some items ahead.
        if item + 3 * _AHEAD < len(rows):
            prefetch(slots, _first_slot(hashes[item + 3 * _AHEAD], slots))
            likely = _likely_number(hashes[item + 2 * _AHEAD], slots)
            prefetch(known_hashes, likely)
            prefetch(known_offsets, likely)
            likely = _likely_number(hashes[item + _AHEAD], slots)
            prefetch(known_data, known_offsets[likely])
            prefetch(known_data, known_offsets[likely + U(1)])

        slot = _first_slot(value, slots)
        while slots[slot]:
            other = U(slots[slot] - 1)
            if known_hashes[other] == value and _is_known_as(
                other, data, start, end, known_offsets, known_data
            ):
                break
            slot = _next_slot(slot, slots)
        if not slots[slot]:
            free = U(known_offsets[known])
            for index in range(end - start):
                known_data[free + U(index)] = data[start + U(index)]
            known_offsets[known + 1] = free + end - start
            known_hashes[known] = value
            known += 1
            slots[slot] = known
        numbers[item], expected = slots[slot] - 1, U(slots[slot])
    return numbers, known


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
