"""Labelset traits. Labelsets grow with N, so they pass through shard by shard.

Most labelsets occur once. A sieve of their hashes proves that cheaply for nearly all of those,
and DuckDB compares the others in full.
"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.metrics.metric import articles, ratio
from tagscore.metrics.traits import IRLBL, Labelsets, Moments, scumble
from tagscore.runtime.storage import scan_file
from tagscore.shards.lineup import TOPIC_NUMBERS
from tagscore.states.labelset_files import PLAIN, number_type, pack_sets, unpack_sets
from tagscore.states.stored import Adder

_BATCH_SETS = 131_072
_SLOTS_PER_SET = 8
_DOUBTFUL = pa.schema({"topics": pa.large_binary(), "articles": pa.uint32()})


class _Sieve:
    """A byte per slot, which says whether one stored set hashes to it or several."""

    def __init__(self, files: list[Path], memory: int) -> None:
        wanted = _SLOTS_PER_SET * sum(pq.read_metadata(file).num_rows for file in files)
        self._hits = np.zeros(min(wanted + 1, memory, 2**32), np.uint8)
        for file in files:
            slots = np.sort(self._slots(pq.ParquetFile(file).read(["hash"])["hash"]))
            self._hits[slots] = self._hits[slots].clip(max=1) + 1
            self._hits[slots[1:][slots[1:] == slots[:-1]]] = 2

    def _slots(self, hashes: pa.Array) -> npt.NDArray[np.uint32]:
        return np.asarray((np.asarray(hashes) >> 32) * len(self._hits) >> 32, np.uint32)

    def is_alone(self, hashes: pa.Array) -> npt.NDArray[np.bool_]:
        return np.equal(self._hits.take(self._slots(hashes)), 1)


@dataclass
class _Passed:
    """What one shard adds."""

    numbers: npt.NDArray[np.unsignedinteger]  # of its topics in the run
    scumbles: npt.NDArray[np.float64]  # summed, for each of them
    moments: Moments = field(default_factory=Moments)
    alone: int = 0  # sets that the sieve proves to be in no other row
    seen_once: int = 0  # of those
    most_frequent: int = 0  # likewise


def merge_labelsets(adder: Adder, source: str, topics: pl.DataFrame) -> Labelsets:
    """`topics` has every topic in text order, with the articles that the source gives it."""
    topics = topics.with_columns(irlbl=IRLBL).with_row_index("number")
    files, budget = adder.states.files("labelsets", source), adder.run.budget
    sieve, moments, sums = _Sieve(files, budget.database // 2), Moments(), np.zeros(topics.height)
    distinct = seen_once = most_frequent = 0
    with tempfile.TemporaryDirectory(dir=adder.run.scratch) as folder:
        targets = [Path(folder, f"{number}.parquet") for number in range(len(files))]
        with ThreadPoolExecutor(budget.workers) as threads:
            for it in threads.map(partial(_pass, adder, topics, sieve), files, targets):
                moments += it.moments
                sums[it.numbers[it.scumbles > 0]] += it.scumbles[it.scumbles > 0]
                distinct, seen_once = distinct + it.alone, seen_once + it.seen_once
                most_frequent = max(most_frequent, it.most_frequent)
        del sieve
        adder.database.add_files("labelsets", targets)
        more, more_once, most = adder.read("labelset_counts").row(0)
    topics = topics.with_columns(scumble=ratio(pl.lit(pl.Series(sums)), articles)).drop("number")
    return Labelsets(
        distinct + more, seen_once + more_once, max(most_frequent, most), moments, topics
    )


def _pass(adder: Adder, topics: pl.DataFrame, sieve: _Sieve, file: Path, target: Path) -> _Passed:
    """Sum a shard's SCUMBLE, and write its doubtful sets with the run's topic numbers.
    Both numberings follow the text order, so the sets stay sorted."""
    names = scan_file(file.with_name(TOPIC_NUMBERS)).select(topic="name").collect()
    known = names.join(topics, on="topic", how="left", maintain_order="left")
    # A topic that only articles outside the run have gets any number, and adds nothing to it.
    numbers = known["number"].fill_null(0).to_numpy().astype(number_type(topics.height))
    irlbl, logs = known["irlbl"].to_numpy(), known["irlbl"].log().to_numpy()
    passed, (first, last) = _Passed(numbers, np.zeros(len(numbers))), adder.days.values()
    with pq.ParquetFile(file) as stored, pq.ParquetWriter(target, _DOUBTFUL, **PLAIN) as writer:
        for batch in stored.iter_batches(_BATCH_SETS, use_threads=False):
            in_run = pl.Series(batch["day"]).is_between(first, last).fill_null(True)
            if not in_run.any():
                continue
            batch = batch if in_run.all() else batch.filter(in_run.to_arrow())
            members, offsets = unpack_sets(batch["topics"], names.height)
            places, sizes = members.astype(np.intp), np.diff(offsets)
            weights = batch["articles"].to_numpy()
            sums = (np.add.reduceat(it.take(places), offsets[:-1]) for it in (irlbl, logs))
            values = scumble(pl.Series(sizes), *map(pl.Series, sums))
            passed.moments += Moments.of(values, pl.Series(weights, dtype=pl.Int64))
            np.add.at(passed.scumbles, places, (values.to_numpy() * weights).repeat(sizes))

            is_alone = sieve.is_alone(batch["hash"])
            passed.alone += int(is_alone.sum())
            passed.seen_once += int((weights[is_alone] == 1).sum())
            passed.most_frequent = int(weights[is_alone].max(initial=passed.most_frequent))
            doubtful = batch.filter(~is_alone)
            members, offsets = unpack_sets(doubtful["topics"], names.height)
            columns = [pack_sets(numbers.take(members), offsets), doubtful["articles"]]
            writer.write_batch(pa.record_batch(columns, schema=_DOUBTFUL))
    return passed
