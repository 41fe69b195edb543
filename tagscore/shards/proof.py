"""The proof that no article has rows in two packs. Hashes detect; the ids' text decides."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.inputs.rows import Part, hash_ids, read_id_runs
from tagscore.runtime.cache import building, code_version, digest
from tagscore.runtime.jobs import Job
from tagscore.runtime.run import Run
from tagscore.runtime.series import changes, sort_keys
from tagscore.runtime.storage import scan_file
from tagscore.shards.groups import Pack

HASHES = "hashes.parquet"
_RUNS = "runs.txt"
_HELD_HASHES = 3_000_000
_BYTES_PER_HASH = 24  # while they are sorted
_GROUP_ROWS = 32_768  # sorted, so that a range of hashes is read without the rest
_MOST_SUSPECTS = 1000


class HashJob(Job):
    parts: list[Part]
    entry: str


def list_articles(path: str) -> None:
    """Store the hashes of a pack's ids, and how many runs of rows they form."""
    with HashJob.open(path) as (job, scratch), building(job.entry, scratch) as folder:
        schema, runs = pa.schema({"hash": pa.uint64()}), 0
        options = {"compression": "none", "use_dictionary": False}
        with pq.ParquetWriter(folder / HASHES, schema, **options) as writer:
            held = pl.Series("hash", [], pl.UInt64)
            for ids in _ids(job.parts):
                runs += len(ids)
                held.append(hash_ids(ids))
                if len(held) > _HELD_HASHES:
                    writer.write_table(_distinct(held).to_frame().to_arrow(), _GROUP_ROWS)
                    held = held.clear()
            writer.write_table(_distinct(held).to_frame().to_arrow(), _GROUP_ROWS)
        (folder / _RUNS).write_text(str(runs))


def _distinct(hashes: pl.Series) -> pl.Series:
    ordered = sort_keys(hashes)
    return ordered.filter(changes(ordered))


def _ids(parts: Iterable[Part]) -> Iterator[pl.Series]:
    return (ids for part in parts for ids in read_id_runs(part))


def survey(run: Run, packs: list[Pack]) -> dict[str, Pack]:
    """The packs with their runs counted, by the key of their stored hashes."""
    parts = [[part.only("article_id") for part in pack] for pack in packs]
    keys = [digest(code_version(), [it.identity() for it in listed]) for listed in parts]
    missing = set(run.cache.claim(keys))
    jobs = [
        HashJob(parts=listed, entry=run.cache.path(key))
        for key, listed in zip(keys, parts, strict=True)
        if key in missing
    ]
    run.map("Listing articles", list_articles, jobs)
    return {
        key: replace(pack, runs=int((run.cache.open(key) / _RUNS).read_text()))
        for key, pack in zip(keys, packs, strict=True)
    }


def find_overlap(run: Run, packs: dict[str, Pack], hashes_must_differ: bool) -> str | None:
    """Why these packs cannot be shards, or None if they can."""
    proven = run.cache.manifest.disjoint
    if proven.issuperset(packs):
        return None
    stored = {key: scan_file(run.cache.open(key) / HASHES) for key in packs}
    suspects = _shared_hashes(
        run,
        new=[pack for key, pack in stored.items() if key not in proven],
        proven=[pack for key, pack in stored.items() if key in proven],
    )
    if suspects.is_empty():
        run.cache.manifest.disjoint = set(packs)
        return None
    first_suspect = pl.lit(suspects[0], pl.UInt64)
    unlikely = [pack.filter(hash=first_suspect).collect().is_empty() for pack in stored.values()]
    places: dict[str, tuple[int, str]] = {}
    for number, pack in sorted(enumerate(packs.values()), key=lambda it: unlikely[it[0]]):
        for part in pack:
            for ids in _ids([part]):
                for article in ids.filter(hash_ids(ids).is_in(suspects.implode())):
                    first, file = places.setdefault(article, (number, part.shown))
                    if first != number:
                        return f'the article "{article}" has rows in {file} and in {part.shown}'
    if hashes_must_differ or len(suspects) >= _MOST_SUSPECTS:
        return "ids in different partitions have the same hash"
    return None


def _shared_hashes(run: Run, new: list[pl.LazyFrame], proven: list[pl.LazyFrame]) -> pl.Series:
    """Some hashes that a new pack shares with any other. One range is in memory at a time."""
    sizes = pl.concat(pack.select(pl.len()) for pack in [*new, *proven]).collect()["len"].to_list()
    count = sum(sizes[: len(new)]) + max(sizes[len(new) :], default=0)
    passes = count * _BYTES_PER_HASH // run.budget.database + 1
    shared = pl.Series("hash", [], pl.UInt64)
    for low, high in pairwise(2**64 * step // passes for step in range(passes + 1)):
        within = pl.col("hash").is_between(pl.lit(low, pl.UInt64), pl.lit(high - 1, pl.UInt64))
        ranges = (_distinct(pack.filter(within).collect()["hash"]) for pack in new)
        hashes = sort_keys(pl.concat(ranges, rechunk=True))
        shared.append(_distinct(hashes.filter(~changes(hashes))).head(_MOST_SUSPECTS))
        for pack in proven if len(hashes) else []:
            old = pack.filter(within).collect()["hash"]
            nearest = hashes.gather(hashes.search_sorted(old).clip(0, len(hashes) - 1))
            shared.append(_distinct(old.filter(old == nearest)).head(_MOST_SUSPECTS))
        if len(shared) >= _MOST_SUSPECTS:
            break
    return shared
