"""The proof that no article has rows in two groups. Hashes detect; the ids' text decides."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.inputs.rows import SourceFile, read_id_runs
from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import Entry, digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.series import changes, sort_keys
from tagscore.runtime.storage import scan_file
from tagscore.runtime.workspace import Workspace
from tagscore.shards import hashing
from tagscore.shards.groups import FileGroup

_HASHES = "hashes.parquet"
_RUNS = "runs.txt"
_HELD_HASHES = 3_000_000
_ROW_GROUP = 32_768  # sorted, so that a range of hashes is read without the rest
_MOST_SUSPECTS = 1000


@dataclass(frozen=True)
class HashedGroup:
    """A group with its runs counted, and the cache entry with its ids' hashes."""

    group: FileGroup
    entry: Entry

    @property
    def hashes(self) -> Path:
        return self.entry.folder / _HASHES


class HashJob(CachedJob):
    files: list[SourceFile]


def hash_groups(workspace: Workspace, groups: list[FileGroup]) -> list[HashedGroup]:
    jobs = [HashJob(files=[file.only_ids() for file in group]) for group in groups]
    keys = [digest([file.identity() for file in job.files]) for job in jobs]
    jobs_by_key = dict(zip(keys, jobs, strict=True))
    entries = workspace.run_cached("Listing articles", list_articles, jobs_by_key)
    hashed = []
    for key, group in zip(keys, groups, strict=True):
        runs = int((entries[key].folder / _RUNS).read_text())
        hashed.append(HashedGroup(replace(group, runs=runs), entries[key]))
    return hashed


def list_articles(path: str) -> None:
    """Store the hashes of a group's ids, and how many runs of rows they form."""
    with HashJob.build(path) as (job, folder, _):
        schema, runs = pa.schema({"hash": pa.uint64()}), 0
        options = {"compression": "none", "use_dictionary": False}
        with pq.ParquetWriter(folder / _HASHES, schema, **options) as writer:
            held = pl.Series("hash", [], pl.UInt64)
            for ids in _ids(job.files):
                runs += len(ids)
                held.append(hashing.hash_ids(ids))
                if len(held) > _HELD_HASHES:
                    writer.write_table(_distinct(held).to_frame().to_arrow(), _ROW_GROUP)
                    held = held.clear()
            writer.write_table(_distinct(held).to_frame().to_arrow(), _ROW_GROUP)
        (folder / _RUNS).write_text(str(runs))


def _distinct(hashes: pl.Series) -> pl.Series:
    ordered = sort_keys(hashes)
    return ordered.filter(changes(ordered))


def _ids(files: Iterable[SourceFile]) -> Iterator[pl.Series]:
    return (ids for file in files for ids in read_id_runs(file))


def find_overlap(
    workspace: Workspace, groups: list[HashedGroup], hashes_must_differ: bool
) -> str | None:
    """Why these groups cannot be shards, or None if they can."""
    manifest = workspace.cache.manifest
    stored = {group.entry.name: scan_file(group.hashes) for group in groups}
    if manifest.disjoint.issuperset(stored):
        return None
    suspects = _shared_hashes(
        workspace.budget,
        new=[hashes for name, hashes in stored.items() if name not in manifest.disjoint],
        proven=[hashes for name, hashes in stored.items() if name in manifest.disjoint],
    )
    if suspects.is_empty():
        manifest.disjoint = set(stored)
        return None

    def lacks_the_first_suspect(group: HashedGroup) -> bool:
        suspect = pl.lit(suspects[0], pl.UInt64)
        return stored[group.entry.name].filter(hash=suspect).collect().is_empty()

    places: dict[str, tuple[int, str]] = {}
    for number, hashed in enumerate(sorted(groups, key=lacks_the_first_suspect)):
        for file in hashed.group:
            for ids in _ids([file]):
                for article in ids.filter(hashing.hash_ids(ids).is_in(suspects.implode())):
                    first, path = places.setdefault(article, (number, file.path))
                    if first != number:
                        return f'the article "{article}" has rows in {path} and in {file.path}'
    if hashes_must_differ or len(suspects) >= _MOST_SUSPECTS:
        return "ids in different partitions have the same hash"
    return None


def _shared_hashes(
    budget: Budget, new: list[pl.LazyFrame], proven: list[pl.LazyFrame]
) -> pl.Series:
    """Some hashes that a new group shares with any other. One range is in memory at a time."""
    lengths = pl.concat(group.select(pl.len()) for group in [*new, *proven])
    sizes = lengths.collect()["len"].to_list()
    count = sum(sizes[: len(new)]) + max(sizes[len(new) :], default=0)
    passes = count * budget.sizes.per_hash // budget.database + 1
    shared = pl.Series("hash", [], pl.UInt64)
    for low, high in pairwise(2**64 * step // passes for step in range(passes + 1)):
        within = pl.col("hash").is_between(pl.lit(low, pl.UInt64), pl.lit(high - 1, pl.UInt64))
        ranges = (_distinct(group.filter(within).collect()["hash"]) for group in new)
        hashes = sort_keys(pl.concat(ranges, rechunk=True))
        if hashes.is_empty():
            continue
        shared.append(_distinct(hashes.filter(~changes(hashes))).head(_MOST_SUSPECTS))
        for group in proven:
            old = group.filter(within).collect()["hash"]
            nearest = hashes.gather(hashes.search_sorted(old).clip(0, len(hashes) - 1))
            shared.append(_distinct(old.filter(old == nearest)).head(_MOST_SUSPECTS))
        if len(shared) >= _MOST_SUSPECTS:
            break
    return shared
