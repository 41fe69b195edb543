"""Labelsets, which give the traits. They grow with N, so a merge passes through them by shard.

Most labelsets occur once. A table of their hashes proves that cheaply for nearly all of those, and
DuckDB compares the others in full.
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

from tagscore.configs.model import TRUTH
from tagscore.inputs.days import Days
from tagscore.metrics.metric import articles, fn, fp, ratio, tp
from tagscore.metrics.traits import IRLBL, Labelsets, Moments, Variety, scumble
from tagscore.shards.lineup import Lineup
from tagscore.sql.database import Database
from tagscore.states.labelset_files import PLAIN, Sets, number_type, read_names, write_labelsets
from tagscore.states.state import CustomState
from tagscore.states.stored import Settings, StoredState
from tagscore.states.totals import Totals

_BATCH_SETS = 131_072
_SLOTS_PER_SET = 8
_DOUBTFUL = pa.schema({"topics": pa.large_binary(), "articles": pa.uint32()})


class _HashCounts:
    """A byte per slot, which says whether one stored set hashes to it or several."""

    def __init__(self, files: list[Path], memory: int) -> None:
        wanted = _SLOTS_PER_SET * sum(pq.read_metadata(file).num_rows for file in files)
        self._counts = np.zeros(min(wanted + 1, memory, 2**32), np.uint8)
        for file in files:
            slots = np.sort(self._slots(pq.ParquetFile(file).read(["hash"])["hash"]))
            self._counts[slots] = self._counts[slots].clip(max=1) + 1
            repeated = slots[1:][slots[1:] == slots[:-1]]
            self._counts[repeated] = 2

    def _slots(self, hashes: pa.Array) -> npt.NDArray[np.uint32]:
        return np.asarray((np.asarray(hashes) >> 32) * len(self._counts) >> 32, np.uint32)

    def is_alone(self, hashes: pa.Array) -> npt.NDArray[np.bool_]:
        """True for the sets that are surely in no other stored row."""
        return np.equal(self._counts.take(self._slots(hashes)), 1)


@dataclass
class _ShardSums:
    """What one shard's labelsets add. Its arrays go by the shard's own topic numbers."""

    run_numbers: npt.NDArray[np.unsignedinteger]  # each topic's number in the run
    irlbl: npt.NDArray[np.float64]
    topic_scumble: npt.NDArray[np.float64]  # summed over each topic's articles
    scumble: Moments = field(default_factory=Moments)
    alone: Variety = field(default_factory=Variety)  # of the sets that are in no other row

    def add_scumble(self, sets: Sets, articles: npt.NDArray[np.uint32]) -> None:
        sums = pl.Series(sets.sum(self.irlbl)), pl.Series(sets.sum(np.log(self.irlbl)))
        values = scumble(pl.Series(sets.sizes), *sums)
        self.scumble += Moments.of(values, pl.Series(articles, dtype=pl.Int64))
        by_member = (values.to_numpy() * articles).repeat(sets.sizes)
        np.add.at(self.topic_scumble, sets.members.astype(np.intp), by_member)

    def add_alone(self, articles: npt.NDArray[np.uint32]) -> None:
        seen_once, most = int((articles == 1).sum()), int(articles.max(initial=0))
        self.alone += Variety(len(articles), seen_once, most)


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    write_labelsets(lineup.tags, lineup.shard.day, lineup.shard.topic_names, file)


def _merge(stored: StoredState, totals: Totals) -> Labelsets:
    topics = _topic_frequencies(stored.source, totals).with_row_index("number")
    budget = stored.workspace.budget
    hash_counts = _HashCounts(stored.files, budget.database // 2)
    variety, moments, topic_scumble = Variety(), Moments(), np.zeros(topics.height)
    with tempfile.TemporaryDirectory(dir=stored.workspace.scratch) as folder:
        doubtful = [Path(folder, f"{number}.parquet") for number in range(len(stored.files))]
        read_shard = partial(_read_shard, topics, stored.days, hash_counts)
        with ThreadPoolExecutor(budget.workers) as threads:
            for shard in threads.map(read_shard, stored.files, doubtful):
                variety += shard.alone
                moments += shard.scumble
                used = shard.topic_scumble > 0
                topic_scumble[shard.run_numbers[used]] += shard.topic_scumble[used]
        del hash_counts, read_shard  # DuckDB needs the memory
        with stored.database.using(labelsets=doubtful):
            variety += Variety(*stored.database.read("merge/labelset_counts").row(0))
    mean_scumble = ratio(pl.lit(pl.Series(topic_scumble)), articles)
    return Labelsets(variety, moments, topics.drop("number").with_columns(scumble=mean_scumble))


def _topic_frequencies(source: str, totals: Totals) -> pl.DataFrame:
    """Every topic in text order: topic, the articles that the source gives it, and irlbl."""
    if source == TRUTH:
        any_model = next(iter(totals.topic_counts.values()))
        topics = any_model.select("topic", articles=tp + fn)
    else:
        topics = totals.topic_counts[source].select("topic", articles=tp + fp)
    return topics.with_columns(irlbl=IRLBL)


def _read_shard(
    topics: pl.DataFrame, days: Days, hash_counts: _HashCounts, file: Path, doubtful_file: Path
) -> _ShardSums:
    """Sum up a shard's labelsets, and write those that may occur elsewhere too to a file.

    They get the run's topic numbers. Both numberings follow the text order, so sets stay sorted.
    """
    topics_here = read_names(file).join(topics, on="topic", how="left", maintain_order="left")
    # A topic that only articles outside the run have gets any number, and adds nothing to it.
    run_numbers = topics_here["number"].fill_null(0).to_numpy().astype(number_type(topics.height))
    sums = _ShardSums(run_numbers, topics_here["irlbl"].to_numpy(), np.zeros(topics_here.height))
    with (
        pq.ParquetFile(file) as stored,
        pq.ParquetWriter(doubtful_file, _DOUBTFUL, **PLAIN) as writer,
    ):
        for batch in stored.iter_batches(_BATCH_SETS, use_threads=False):
            in_run = days.include(pl.Series(batch["day"]))
            if not in_run.any():
                continue
            if not in_run.all():
                batch = batch.filter(in_run.to_arrow())
            set_articles = batch["articles"].to_numpy()
            sums.add_scumble(Sets.from_bytes(batch["topics"], topics_here.height), set_articles)

            is_alone = hash_counts.is_alone(batch["hash"])
            sums.add_alone(set_articles[is_alone])
            doubtful = batch.filter(~is_alone)
            sets = Sets.from_bytes(doubtful["topics"], topics_here.height)
            renumbered = Sets(run_numbers.take(sets.members), sets.offsets)
            writer.write_batch(
                pa.record_batch([renumbered.to_bytes(), doubtful["articles"]], schema=_DOUBTFUL)
            )
    return sums


LABELSETS = CustomState(
    name="labelsets",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: [TRUTH, *config.predictions] if config.traits else [],
)
