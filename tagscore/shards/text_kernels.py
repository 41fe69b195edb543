"""The loops that hash and number texts, compiled by Numba.

Texts are as Arrow holds them: text i is data[offsets[i]:offsets[i + 1]].
"""

import numpy as np

from tagscore.shards.compiling import Array, U, helper, kernel, prefetch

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
