"""The proof that no article has rows in two packs. Hashes detect; the ids' text decides."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.flows.plan.packs import Pack
from tagscore.flows.read.parts import Part, read_id_runs
from tagscore.flows.runtime.cache import building, code_version, digest
from tagscore.flows.runtime.jobs import Job
from tagscore.flows.runtime.run import Run
from tagscore.sql.database import literal_paths

HASHES = "hashes.parquet"
_RUNS = "runs.txt"
_HELD_HASHES = 3_000_000
_BYTES_PER_HASH = 80  # in DuckDB's hash table
_MOST_SUSPECTS = 1000


class HashJob(Job):
    parts: list[Part]
    entry: str


def hash_ids(ids: pl.Series) -> pl.Series:
    return ids.hash().alias("hash")


def list_articles(path: str) -> None:
    """Store the hashes of a pack's ids, and how many runs of rows they form."""
    with HashJob.open(path) as (job, scratch), building(job.entry, scratch) as folder:
        schema, runs = pa.schema({"hash": pa.uint64()}), 0
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        with pq.ParquetWriter(folder / HASHES, schema, **options) as writer:
            held = pl.Series("hash", [], pl.UInt64)
            for ids in _ids(job.parts):
                runs += len(ids)
                held.append(hash_ids(ids))
                if len(held) > _HELD_HASHES:
                    writer.write_table(held.unique().to_frame().to_arrow())
                    held = held.clear()
            writer.write_table(held.unique().to_frame().to_arrow())
        (folder / _RUNS).write_text(str(runs))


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
    suspects = _suspects(run, packs)
    if suspects.is_empty():
        run.cache.manifest.disjoint = set(packs)
        return None
    likely = suspects.select("one_shard", "other_shard").row(0)
    places: dict[str, tuple[int, str]] = {}
    for number, pack in sorted(enumerate(packs.values()), key=lambda it: it[0] not in likely):
        for part in pack:
            for ids in _ids([part]):
                for article in ids.filter(hash_ids(ids).is_in(suspects["hash"].implode())):
                    first, file = places.setdefault(article, (number, part.shown))
                    if first != number:
                        return f'the article "{article}" has rows in {file} and in {part.shown}'
    if hashes_must_differ or suspects.height >= _MOST_SUSPECTS:
        return "ids in different partitions have the same hash"
    return None


def _suspects(run: Run, packs: dict[str, Pack]) -> pl.DataFrame:
    files: dict[str, Path] = {key: run.cache.open(key) / HASHES for key in packs}
    fresh = [files[key] for key in packs if key not in run.cache.manifest.disjoint]
    if not fresh:
        return pl.DataFrame()
    hashes = sum(file.stat().st_size for file in fresh) // 8
    passes = hashes * _BYTES_PER_HASH // run.budget.database + 1
    with run.database() as database:
        database.add_files("fresh_ids", fresh)
        found = []
        for this_pass in range(passes):
            found.append(
                database.read(
                    "plan/shared_hashes",
                    files=literal_paths(files.values()),
                    all_fresh=len(fresh) == len(files),
                    passes=passes,
                    this_pass=this_pass,
                    most=_MOST_SUSPECTS,
                )
            )
            if found[-1].height == _MOST_SUSPECTS:
                break
    return pl.concat(found)
