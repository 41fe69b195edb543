"""Labelsets as a file, and many such files as their distinct sets, however many those are.

A set's pile follows from its topics' names, so it is the same in every file. Files are in order of
pile, so the sets of a few piles can be read from all of them, and counted in little memory.

A row has a pile, a day, a size, a number of articles, and end to end the topics of all sets that
share these. Loops over sets are several times quicker when those of one size lie together.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.inputs.days import Days
from tagscore.matching.lists import Lists, join_lists
from tagscore.matching.segments import Segments, find_segments
from tagscore.runtime.series import look_up, row_numbers, text_offsets
from tagscore.shards.hashing import TextNumbers, hash_texts
from tagscore.states.store.arrow_files import open_file
from tagscore.states.store.names import Narrow, read_run_numbers

_PILES = 1024
_BYTES_AT_A_TIME = 2_000_000  # of the files. Their sets are then counted in the processor's cache


class Sets(NamedTuple):
    lists: Lists
    topics: Narrow  # of each list, in order
    articles: npt.NDArray[np.int64]  # that have each


def as_rows(sets: Sets, day: pl.Series, names: pl.Series) -> pa.Table:
    """Each set has a day, and `names` are those of the topics' numbers."""
    by_topic = (hash_texts(names.to_arrow()) % _PILES).astype(np.float64)
    pile = sets.lists.sums(sets.topics, by_topic).astype(np.uint32) % _PILES
    # Most sets have one article, and only the others need numbers that lie close together.
    several = np.flatnonzero(sets.articles > 1)
    counts, ranks = np.unique(sets.articles[several], return_inverse=True)
    rank = np.zeros(len(pile), np.uint32)
    rank[several] = 1 + ranks

    kinds = find_segments(day.to_frame("day"))
    for name, numbers in {"size": sets.lists.sizes, "rank": rank}.items():
        kinds = kinds.split_by(pl.Series(name, numbers), int(numbers.max(initial=0)) + 1)
    piles = Segments(pile, row_numbers(_PILES).to_frame("pile"))
    groups = piles.split_by(pl.Series("kind", kinds.by_article), kinds.rows.height)
    rows = groups.rows.hstack(kinds.rows[groups.rows["kind"]])
    by_row = Lists.of(np.bincount(groups.by_article) * rows["size"].to_numpy())
    topics = join_lists(sets.lists.starts, sets.topics, groups.by_article, by_row.starts)
    articles = np.append(1, counts)[rows["rank"].to_numpy()]
    table = rows.select("pile", "day", "size", articles=articles).to_arrow()
    return table.append_column("topics", _as_bytes(by_row, topics))


def read_distinct(files: list[Path], days: Days, vocabulary: pl.Series) -> Iterator[Sets]:
    """The non-empty sets of those days, each once, in order of pile and in one batch or more."""
    numbers = {file: read_run_numbers(file.parent, vocabulary) for file in files}
    batches = min(_PILES, math.ceil(sum(file.stat().st_size for file in files) / _BYTES_AT_A_TIME))
    for piles in pairwise(_PILES * step // batches for step in range(batches + 1)):
        found = [_read_piles(file, piles, days, numbers[file]) for file in files]
        yield _distinct(found)


def _read_piles(file: Path, piles: tuple[int, int], days: Days, numbers: Narrow) -> Sets:
    """With those `numbers` for the file's own. The last of the two piles is left out."""
    with open_file(file) as reader:
        rows = reader.read_all()
    start, end = pl.Series(rows["pile"]).to_numpy().searchsorted(piles)
    rows = rows[start:end]
    if not days.include_all(day := pl.Series(rows["day"])):
        rows = rows.filter(days.include(day).to_arrow())

    lists, topics = _from_bytes(rows["topics"].combine_chunks(), np.min_scalar_type(len(numbers)))
    sizes, counts = (pl.Series(rows[name]).to_numpy() for name in ("size", "articles"))
    sets = lists.sizes // sizes.clip(1)  # so there is none of size 0
    return Sets(Lists.of(sizes.repeat(sets)), look_up(numbers, topics), counts.repeat(sets))


def _distinct(found: list[Sets]) -> Sets:
    sizes = np.concatenate([sets.lists.sizes for sets in found])
    topics = np.concatenate([sets.topics for sets in found])
    table = TextNumbers()
    numbers = table.number(_as_bytes(Lists.of(sizes), topics))
    articles = np.bincount(numbers, np.concatenate([sets.articles for sets in found]))
    return Sets(*_from_bytes(table.binary, topics.dtype), articles.astype(np.int64))


def _as_bytes(lists: Lists, topics: Narrow) -> pa.Array:
    ends = lists.starts.astype(np.int64) * topics.itemsize
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(topics)]
    return pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)


def _from_bytes(lists: pa.Array, kind: np.dtype[np.unsignedinteger]) -> tuple[Lists, Narrow]:
    ends = text_offsets(lists)
    topics = np.frombuffer(lists.buffers()[2][ends[0] : ends[-1]], kind)
    return Lists(((ends - ends[0]) // kind.itemsize).astype(np.uint32)), topics
