"""Each shard's ids as a sorted file of hashes, and which shards have hashes in common."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np

from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import Entry
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.series import starts_run, without_repeats
from tagscore.runtime.workspace import Workspace
from tagscore.shards.hashing import Hashes, arg_sort, hash_texts
from tagscore.shards.shard import Shard, read_ids

_FILE = "hashes.bin"
_TYPE = np.dtype("<u8")


class HashJob(CachedJob):
    shard: Shard


def hashes_key(shard: Shard) -> str:
    """Of its entry in the cache. Counting a shard as it lies makes that entry too."""
    return f"hashes {shard.key}"


def hash_shards(workspace: Workspace, shards: list[Shard]) -> list[Entry]:
    jobs = {hashes_key(shard): HashJob(shard=shard) for shard in shards}
    entries = workspace.run_cached("Listing articles", list_articles, jobs)
    return [entries[hashes_key(shard)] for shard in shards]


def list_articles(path: str) -> None:
    """Run the job at that path."""
    with HashJob.build(path) as (job, folder, _):
        files = (file for files in job.shard.files.values() for file in files)
        hashes = [without_repeats(hash_texts(ids)) for file in files for ids in read_ids(file)]
        write_hashes(np.concatenate([np.empty(0, np.uint64), *hashes]), folder)


def write_hashes(hashes: Hashes, folder: Path) -> None:
    (folder / _FILE).write_bytes(without_repeats(np.sort(hashes)).astype(_TYPE, copy=False).data)


def read_hashes(entry: str) -> Hashes:
    return np.frombuffer(storage.read_bytes(f"{entry}/{_FILE}"), _TYPE)


def find_homes(entries: list[Entry], budget: Budget) -> list[list[int]]:
    """For each shard, the earlier ones that are the first to hold any of its hashes, in order.

    Each worker has one range of the hashes in memory at a time.
    """
    if len(entries) == 1:
        return [[]]
    files = [entry.folder / _FILE for entry in entries]
    count = sum(file.stat().st_size for file in files) // _TYPE.itemsize
    passes = budget.workers * (count * budget.sizes.per_hash // budget.database + 1)
    bounds = [2**64 * step // passes for step in range(passes + 1)]

    def search(low: int, high: int) -> list[tuple[int, int]]:
        return _find_sharing([_read_range(file, low, high - 1) for file in files])

    homes: list[set[int]] = [set() for _ in files]
    with ThreadPoolExecutor(budget.workers) as threads:
        for shard, home in chain.from_iterable(threads.map(search, bounds, bounds[1:])):
            homes[shard].add(home)
    return [sorted(numbers) for numbers in homes]


def _read_range(file: Path, lowest: int, highest: int) -> Hashes:
    hashes = np.memmap(file, _TYPE, "r")
    start = hashes.searchsorted(np.uint64(lowest), "left")
    return np.array(hashes[start : hashes.searchsorted(np.uint64(highest), "right")])


def _find_sharing(by_shard: list[Hashes]) -> list[tuple[int, int]]:
    """Each pair of a shard and the first shard to hold one of its hashes, if that is another."""
    hashes = np.concatenate(by_shard)
    is_first = starts_run(np.sort(hashes))
    if is_first.all():
        return []
    sizes = [len(of_shard) for of_shard in by_shard]
    shard = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)[arg_sort(hashes)]
    home = shard[is_first][is_first.cumsum(dtype=np.uint32) - 1]
    pairs = shard[~is_first].astype(np.uint64) * len(sizes) + home[~is_first]
    return [divmod(pair, len(sizes)) for pair in without_repeats(np.sort(pairs)).tolist()]
