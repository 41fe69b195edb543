"""Counts distinct labelsets exactly, however many there are."""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.matching.lists import Lists
from tagscore.metrics.traits import Variety
from tagscore.runtime import streams
from tagscore.runtime.series import as_arrow, count_runs
from tagscore.shards.hashing import Hashes, TextNumbers, hash_texts
from tagscore.states.store.names import Narrow

_BYTES_PER_SET = 80  # at the peak, beside its topics
_QUICK_SETS = 1_500_000  # a larger pile is slower to sort, and more piles are slower to write
_MOST_QUICK_PILES = 64
_WORD = 8  # bytes
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # odd, so that distinct numbers have distinct products


class Piles:
    """Sets are dealt out to piles on disk by their hash, so equal ones meet in a pile.

    Most sets are short enough to be one 64-bit number, which is far quicker to count than bytes.
    """

    def __init__(self, folder: Path, sets: int, size: int, memory: int) -> None:
        """For up to that many sets, whose topics take `size` bytes."""
        for_memory = (sets * _BYTES_PER_SET + 2 * size) / memory
        for_speed = min(sets / _QUICK_SETS, _MOST_QUICK_PILES)
        self._folder = folder
        self._count = 1 << math.ceil(math.log2(max(1, for_memory, for_speed)))

    def add(self, sets: Lists, members: Narrow) -> None:
        """Each set has its topics' numbers in order, and none is empty."""
        is_short = sets.sizes <= _WORD // members.itemsize
        self._add_short(_as_numbers(sets, members, is_short))
        self._add_long(_as_bytes(sets, members).filter(as_arrow(~is_short)))

    def _add_short(self, numbers: Hashes) -> None:
        """Each pile takes a range of the numbers, once they are spread as evenly as hashes."""
        sets, articles = count_runs(np.sort(numbers * _SPREAD))
        lowest = np.array([2**64 // self._count * pile for pile in range(self._count)], np.uint64)
        starts = sets.searchsorted(lowest)
        rows = pl.DataFrame({"set": sets, "articles": articles}).to_arrow()
        for pile, (start, end) in enumerate(pairwise([*starts, len(rows)])):
            if start < end:
                streams.append(rows[start:end], self._folder / f"{pile}.short")

    def _add_long(self, sets: pa.Array) -> None:
        last = self._count - 1
        order, parts = streams.by_target((hash_texts(sets) & last).astype(np.min_scalar_type(last)))
        dealt = pa.table({"set": sets}).take(as_arrow(order))
        for pile, part in parts.items():
            streams.append(dealt[part], self._folder / f"{pile}.long")

    def variety(self) -> Variety:
        total = Variety()
        for pile in self._folder.iterdir():
            articles = _count_short(pile) if pile.suffix == ".short" else _count_long(pile)
            total += Variety(len(articles), int(np.sum(articles == 1)), int(articles.max()))
        return total


def _as_numbers(sets: Lists, members: Narrow, is_short: npt.NDArray[np.bool_]) -> Hashes:
    """The bytes of each short set, filled up with zeros. Only a set's first topic can be 0."""
    padded = members.tobytes() + bytes(_WORD)
    # Words overlap: one starts at each member. Shifting up and back clears the next sets' bytes.
    word_at = np.ndarray(len(members), "<u8", padded, strides=members.itemsize)
    unused_bits = 8 * (_WORD - sets.sizes[is_short] * members.itemsize)
    return np.asarray(word_at[sets.starts[:-1][is_short]] << unused_bits >> unused_bits)


def _as_bytes(sets: Lists, members: Narrow) -> pa.Array:
    ends = sets.starts.astype(np.int64) * members.itemsize
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(members)]
    return pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)


def _count_short(pile: Path) -> npt.NDArray[np.int64]:
    """The articles of each distinct set."""
    rows = pl.DataFrame(pa.Table.from_batches(streams.read_local(pile)))
    sets, rows_of_set = count_runs(np.sort(rows["set"].to_numpy()))
    # Most rows stand for one article, so only the others have to be looked up.
    articles, common = rows_of_set.astype(np.int64), rows.filter(pl.col("articles") > 1)
    further = common["articles"].cast(pl.Int64).to_numpy() - 1
    np.add.at(articles, sets.searchsorted(common["set"].to_numpy()), further)
    return articles


def _count_long(pile: Path) -> npt.NDArray[np.int64]:
    """The articles of each distinct set. A common set may fill the pile, so it is streamed."""
    sets, articles = TextNumbers(), np.zeros(0, np.int64)
    for batch in streams.read_local(pile):
        numbers = sets.number(batch["set"])
        articles.resize(sets.count, refcheck=False)
        np.add.at(articles, numbers, 1)
    return articles
