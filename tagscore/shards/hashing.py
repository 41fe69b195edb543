"""The fixed hash of a text, and a table that numbers texts. Hashes never equate two texts."""

from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.runtime.series import text_offsets
from tagscore.shards import kernels, text_kernels

Hashes = npt.NDArray[np.uint64]
Numbers = npt.NDArray[np.uint32]

KEPT_BITS = 2**64 - 1  # tests keep fewer, so that hashes collide
_FEW_SLOTS = 2_000_000  # a table grows to this size in large steps, since each step refills it


def hash_texts(texts: pa.Array) -> Hashes:
    return text_kernels.hash_texts(*_buffers(texts), np.uint64(KEPT_BITS))


def arg_sort(hashes: Hashes) -> Numbers:
    """The stable order of 64-bit hashes, in a fraction of the time that NumPy takes for it.

    Row numbers ride through a plain sort in the hashes' lowest bits. A merge sort, which is linear
    on what is nearly in order, then mends the few hashes that differ only in those bits.
    """
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = hashes & ~low_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order = (keys & low_bits).astype(np.uint32)
    return order.take(hashes.take(order).argsort(kind="stable"))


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
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._data)]
        return pl.Series(pa.Array.from_buffers(pa.large_string(), self.count, buffers))

    def number(self, texts: pa.Array) -> Numbers:
        """The number of each text. A null counts as the empty text."""
        if pa.types.is_dictionary(texts.type):
            return self._number_coded(texts)
        if not len(texts):
            return np.empty(0, np.uint32)
        offsets, data = _buffers(texts)
        run, rows, hashes = text_kernels.find_runs(offsets, data, np.uint64(KEPT_BITS))
        self._make_room(len(rows), offsets[-1] - offsets[0])
        known = self._slots, self._offsets, self._data, self._hashes, self.count
        numbers, self.count = text_kernels.number_texts(offsets, data, rows, hashes, *known)
        return kernels.look_up(numbers, run)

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
        return kernels.look_up(self.number(entries), places)

    def _make_room(self, texts: int, size: int) -> None:
        """For that many new texts, of that many bytes. A quarter of the slots stays free."""
        most = self.count + texts
        self._offsets = _at_least(self._offsets, most + 1, used=self.count + 1)
        self._hashes = _at_least(self._hashes, most, used=self.count)
        used = int(self._offsets[self.count])
        self._data = _at_least(self._data, used + size, used)
        if 3 * len(self._slots) < 4 * most:
            wanted = max(2 * most, min(32 * most, _FEW_SLOTS))
            self._slots = np.full(1 << wanted.bit_length(), 0, np.uint32)
            text_kernels.fill_slots(self._slots, self.hashes)


def _at_least(array: npt.NDArray[Any], length: int, used: int) -> npt.NDArray[Any]:
    """The array, or a longer one that starts with its used items. The rest takes no memory yet."""
    if len(array) >= length:
        return array
    longer = np.empty(4 * length, array.dtype)
    longer[:used] = array[:used]
    return longer
