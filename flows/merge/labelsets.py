"""Labelset traits. Labelsets grow with N, so they pass through shard by shard and end in DuckDB."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.flows.count.labelsets import Offsets, pack_sets, unpack_sets
from tagscore.flows.count.shard import TOPIC_NUMBERS
from tagscore.flows.merge.adding import Adder
from tagscore.flows.runtime.storage import scan_file
from tagscore.metrics.metric import articles, ratio
from tagscore.metrics.traits import IRLBL, Labelsets, Moments, scumble

_BATCH_SETS = 131_072


def merge_labelsets(adder: Adder, source: str, topics: pl.DataFrame) -> Labelsets:
    """`topics` has every topic in text order, with the articles that the source gives it."""
    kind = pl.UInt16 if topics.height < 2**16 else pl.UInt32
    topics = topics.with_columns(irlbl=IRLBL, number=pl.int_range(pl.len(), dtype=kind))
    files = adder.states.files("labelsets", source)
    moments, sums = Moments(), pl.zeros(topics.height, eager=True)
    with tempfile.TemporaryDirectory(dir=adder.run.scratch) as folder:
        targets = [Path(folder, f"{number}.parquet") for number in range(len(files))]
        with ThreadPoolExecutor(adder.run.budget.workers) as threads:
            for more, by_topic in threads.map(
                lambda *it: _pass(adder, topics, *it), files, targets
            ):
                moments += more
                numbers = by_topic["number"]
                sums.scatter(numbers, sums.gather(numbers) + by_topic["scumble"])
        adder.database.add_files("labelsets", targets)
        distinct, seen_once, most_frequent = adder.read("labelset_counts").row(0)
    topics = topics.select("topic", "articles", "irlbl", scumble=ratio(pl.lit(sums), articles))
    return Labelsets(distinct, seen_once, most_frequent, moments, topics)


def _pass(
    adder: Adder, topics: pl.DataFrame, file: Path, target: Path
) -> tuple[Moments, pl.DataFrame]:
    """Write a shard's sets with the run's topic numbers, and sum their SCUMBLE on the way.
    Both numberings follow the text order, so the sets stay sorted."""
    names = scan_file(file.with_name(TOPIC_NUMBERS)).select(topic="name").collect()
    known = names.join(topics, on="topic", how="left", maintain_order="left").rechunk()
    irlbl, logs = known["irlbl"], known["irlbl"].log()
    moments, sums = Moments(), pl.zeros(known.height, eager=True)
    schema = pa.schema({"topics": pa.large_binary(), "articles": pa.int64()})
    options = {"compression": "none", "use_dictionary": ["articles"], "write_statistics": False}
    with pq.ParquetFile(file) as stored, pq.ParquetWriter(target, schema, **options) as writer:
        for batch in stored.iter_batches(_BATCH_SETS, use_threads=False):
            first, last = adder.days.values()
            in_run = pl.Series(batch["day"]).is_between(first, last).fill_null(True)
            batch = batch.filter(in_run.to_arrow())
            if not batch.num_rows:
                continue
            members, offsets = unpack_sets(batch["topics"])
            renumbered = pack_sets(known["number"].gather(members), offsets)
            writer.write_batch(pa.record_batch([renumbered, batch["articles"]], schema=schema))

            sizes, weights = pl.Series(offsets[1:] - offsets[:-1]), pl.Series(batch["articles"])
            values = scumble(
                sizes, *(_per_set(it.gather(members), offsets) for it in (irlbl, logs))
            )
            moments += Moments.of(values, weights)
            shares = (values * weights).to_numpy().repeat(sizes.to_numpy())
            by_topic = pl.DataFrame({"topic": members, "sum": shares}).group_by("topic").sum()
            sums.scatter(by_topic["topic"], sums.gather(by_topic["topic"]) + by_topic["sum"])
    return moments, known.select("number", scumble=sums).drop_nulls()


def _per_set(values: pl.Series, offsets: Offsets) -> pl.Series:
    return pl.Series(pa.LargeListArray.from_arrays(offsets, values.to_arrow())).list.sum()
