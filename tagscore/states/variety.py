"""Counts distinct labelsets exactly, however many there are."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa

from tagscore.metrics.traits import Variety
from tagscore.runtime import streams
from tagscore.shards.hashing import TextNumbers, hash_texts

_BYTES_PER_SET = 80  # at the peak, beside its topics
_QUICK_SETS = 150_000  # a pile of this many stays in the processor's cache
_MOST_QUICK_PILES = 64


class Piles:
    """Sets are dealt out to piles on disk by their hash, so equal ones meet in a pile."""

    def __init__(self, folder: Path, sets: int, size: int, memory: int) -> None:
        """For up to that many sets, whose topics take `size` bytes."""
        for_memory = (sets * _BYTES_PER_SET + 2 * size) / memory
        for_speed = min(sets / _QUICK_SETS, _MOST_QUICK_PILES)
        self._folder = folder
        self._heights = [0] * (1 << math.ceil(math.log2(max(1, for_memory, for_speed))))

    def add(self, sets: pa.Array) -> None:
        """Each set is the bytes of its topics' numbers, in order."""
        last = len(self._heights) - 1
        order, parts = streams.by_target((hash_texts(sets) & last).astype(np.min_scalar_type(last)))
        dealt = pa.table({"set": sets.take(order)})
        for pile, part in parts.items():
            streams.append(dealt[part], self._folder / str(pile))
            self._heights[pile] += part.stop - part.start

    def variety(self) -> Variety:
        piles = (pile for pile, height in enumerate(self._heights) if height)
        return sum(map(self._variety_of, piles), Variety())

    def _variety_of(self, pile: int) -> Variety:
        sets, articles = TextNumbers(), np.zeros(self._heights[pile], np.int64)
        for batch in streams.read_local(self._folder / str(pile)):
            np.add.at(articles, sets.number(batch["set"]), 1)
        articles = articles[: sets.count]
        return Variety(sets.count, int(np.count_nonzero(articles == 1)), int(articles.max()))
