"""The fixed hash of a text, and a table that numbers texts. Hashes never equate two texts."""

from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.runtime.compiling import Array, U, helper, kernel
from tagscore.runtime.series import look_up, text_offsets

Hashes = npt.NDArray[np.uint64]
Numbers = npt.NDArray[np.uint32]

KEPT_BITS = 2**64 - 1  # tests keep fewer, so that hashes collide
_FEW_SLOTS = 2_000_000  # a table grows to this size in large steps, since each step refills it


def hash_texts(texts: pa.Array) -> Hashes:
    return _hash_texts(*_buffers(texts), np.uint64(KEPT_BITS))


def _buffers(texts: pa.Array) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.uint8]]:
    """Offsets and data, in which a null is empty. Both are read-only, to compile one way only."""
    if texts.null_count:
        texts = texts.fill_null("")
    offsets, data = text_offsets(texts), np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    offsets.flags.writeable = data.flags.writeable = False
    return offsets, data


class TextNumbers:
    """Gives each distinct text the next number, from 0."""

    def __init__(self) -> None:
        self.count = 0
        self._slots = np.zeros(1, np.uint32)
        self._offsets = np.zeros(1, np.int64)
        self._data = np.empty(0, np.uint8)
        self._hashes = np.empty(0, np.uint64)

    @property
    def hashes(self) -> Hashes:
        """By number."""
        return self._hashes[: self.count]

    @property
    def texts(self) -> pl.Series:
        """By number."""
        return pl.Series(self.binary.view(pa.large_string()))

    @property
    def binary(self) -> pa.Array:
        """Their bytes, by number."""
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._data)]
        return pa.Array.from_buffers(pa.large_binary(), self.count, buffers)

    def number(self, texts: pa.Array) -> Numbers:
        """The number of each text. A null counts as the empty text."""
        if pa.types.is_dictionary(texts.type):
            return self._number_coded(texts)
        if not len(texts):
            return np.empty(0, np.uint32)
        offsets, data = _buffers(texts)
        run, rows, hashes = _find_runs(offsets, data, np.uint64(KEPT_BITS))
        self._make_room(len(rows), offsets[-1] - offsets[0])
        known = self._slots, self._offsets, self._data, self._hashes, self.count
        numbers, self.count = _number_texts(offsets, data, rows, hashes, *known)
        return look_up(numbers, run)

    def _number_coded(self, texts: pa.DictionaryArray) -> Numbers:
        """Each entry of the dictionary gets a number, even if no row uses it."""
        entries, codes = texts.dictionary, texts.indices
        if codes.type != pa.int32():
            codes = codes.cast(pa.int32())
        if codes.null_count:
            codes = codes.fill_null(len(entries))
            entries = pa.concat_arrays([entries, pa.array([""], entries.type)])
        places = np.frombuffer(codes.buffers()[1], np.uint32)[codes.offset :][: len(codes)]
        if len(places) and places.max() >= len(entries):  # which the kernel would not notice
            raise IndexError("A text's code lies outside its dictionary.")
        return look_up(self.number(entries), places)

    def _make_room(self, texts: int, size: int) -> None:
        """For that many new texts, of that many bytes. A quarter of the slots stays free."""
        most = self.count + texts
        self._offsets = _at_least(self._offsets, most + 1, used=self.count + 1)
        self._hashes = _at_least(self._hashes, most, used=self.count)
        used = int(self._offsets[self.count])
        self._data = _at_least(self._data, used + size, used)
        if 3 * len(self._slots) < 4 * most:
            wanted = max(2 * most, min(32 * self.count, _FEW_SLOTS))
            self._slots = np.full(1 << wanted.bit_length(), 0, np.uint32)
            _fill_slots(self._slots, self.hashes)


def _at_least(array: npt.NDArray[Any], length: int, used: int) -> npt.NDArray[Any]:
    """The array, or a longer one that starts with its used items. The rest takes no memory yet."""
    if len(array) >= length:
        return array
    longer = np.empty(4 * length, array.dtype)
    longer[:used] = array[:used]
    return longer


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
def _hash_texts(offsets: Array, data: Array, kept_bits: U) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        hashes[row] = _hash(data, U(offsets[row]), U(offsets[row + 1])) & kept_bits
    return hashes


@kernel
def _find_runs(offsets: Array, data: Array, kept_bits: U) -> tuple[Array, Array, Array]:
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
def _fill_slots(slots: Array, hashes: Array) -> None:
    """Enter distinct texts into an empty hash table. A slot holds a text's number plus one."""
    for number in range(len(hashes)):
        slot = _first_slot(hashes[number], slots)
        while slots[slot]:
            slot = _next_slot(slot, slots)
        slots[slot] = number + 1


@helper
def _is_known_as(number: U, data: Array, start: U, end: U, offsets: Array, known: Array) -> bool:
    return _is_same(data, start, end, known, U(offsets[number]), U(offsets[number + U(1)]))


@kernel
def _number_texts(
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
