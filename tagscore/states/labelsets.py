"""Every article's set of topics, which gives the traits.

SCUMBLE depends on how common each topic is in the whole run, so a merge passes over every set.
"""

import tempfile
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
from tagscore.shards.lists import Flags, Lists
from tagscore.sql.database import Database
from tagscore.states.state import CustomState
from tagscore.states.stored import Settings, StoredState
from tagscore.states.topic_numbers import Narrow, narrow, read_run_numbers, write_names
from tagscore.states.totals import Totals

_PLAIN = {"compression": "none", "use_dictionary": False, "write_statistics": False}


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """One row per article with its day and the size of its set. Their topics lie beside that."""
    (lists, topics), shard = lineup.tag_lists, lineup.shard
    pq.write_table(pa.table({"day": shard.day.to_arrow(), "size": lists.sizes}), file)
    np.save(file.with_suffix(".npy"), narrow(topics, len(shard.topic_names)))
    write_names(shard.topic_names, beside=file)


def _merge(stored: StoredState, totals: Totals) -> Labelsets:
    topics = _topic_frequencies(stored.source, totals)
    moments, topic_scumble = Moments(), np.zeros(topics.height)
    with tempfile.TemporaryDirectory(dir=stored.workspace.scratch) as folder:
        short = [Path(folder, f"short.{number}") for number in range(len(stored.files))]
        long = [Path(folder, f"long.{number}") for number in range(len(stored.files))]
        for files in zip(stored.files, short, long, strict=True):
            of_shard, by_topic = _pass_over_shard(topics, stored.days, *files)
            moments += of_shard
            topic_scumble += by_topic
        variety = _variety(stored.database, short) + _variety(stored.database, long)
    mean_scumble = ratio(pl.lit(pl.Series(topic_scumble)), articles)
    return Labelsets(variety, moments, topics.with_columns(scumble=mean_scumble))


def _topic_frequencies(source: str, totals: Totals) -> pl.DataFrame:
    """Every topic in text order: topic, the articles that the source gives it, and irlbl."""
    if source == TRUTH:
        any_model = next(iter(totals.topic_counts.values()))
        topics = any_model.select("topic", articles=tp + fn)
    else:
        topics = totals.topic_counts[source].select("topic", articles=tp + fp)
    return topics.with_columns(irlbl=IRLBL)


def _pass_over_shard(
    topics: pl.DataFrame, days: Days, file: Path, short_file: Path, long_file: Path
) -> tuple[Moments, npt.NDArray[np.float64]]:
    """Write a shard's sets for DuckDB to compare. Returns their SCUMBLE, and its sum by topic."""
    sets, members = _read_sets(file, days, topics["topic"])
    _write_sets(sets, members, topics.height, short_file, long_file)
    irlbl = topics["irlbl"].to_numpy(writable=True)
    values = scumble(sets.sizes, sets.sums(members, irlbl), sets.sums(members, np.log(irlbl)))
    return Moments.of(values), sets.sums_by_topic(members, values, topics.height)


def _read_sets(file: Path, days: Days, vocabulary: pl.Series) -> tuple[Lists, Narrow]:
    """The non-empty sets of the run's days, and their topics by the run's numbers."""
    rows = pl.DataFrame(pq.ParquetFile(file).read(use_threads=False))
    sizes, in_run = rows["size"].to_numpy(), days.include(rows["day"]).to_numpy()
    members = np.load(file.with_suffix(".npy"))
    if not in_run.all():
        sizes, members = sizes[in_run], members[in_run.repeat(sizes)]
    return Lists.of(sizes[sizes > 0]), read_run_numbers(file, vocabulary).take(members)


def _write_sets(
    sets: Lists, members: Narrow, topics: int, short_file: Path, long_file: Path
) -> None:
    """Most sets fit into one integer, which is quick to compare. The others go as their bytes."""
    bits = max(1, topics.bit_length())
    is_short = sets.sizes <= 64 // bits
    keys, counts = np.unique(sets.packed(members, bits)[is_short], return_counts=True)
    pq.write_table(
        pa.table({"topics": keys, "articles": counts.astype(np.int32)}), short_file, **_PLAIN
    )
    long = _as_bytes(sets, members, ~is_short)
    once = np.ones(len(long), np.int32)
    pq.write_table(pa.table({"topics": long, "articles": once}), long_file, **_PLAIN)


def _as_bytes(sets: Lists, members: Narrow, is_chosen: Flags) -> pa.Array:
    sizes = sets.sizes[is_chosen]
    chosen = Lists.of(sizes)
    skipped = sets.starts[:-1][is_chosen] - chosen.starts[:-1]  # items before each chosen set
    items = np.arange(chosen.starts[-1]) + skipped.repeat(sizes)
    ends = chosen.starts.astype(np.int64) * members.itemsize
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(members.take(items))]
    return pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)


def _variety(database: Database, files: list[Path]) -> Variety:
    with database.using(labelsets=files):
        return Variety(*database.read("merge/labelset_counts").row(0))


LABELSETS = CustomState(
    name="labelsets",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: [TRUTH, *config.predictions] if config.traits else [],
)
