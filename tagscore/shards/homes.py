"""Makes shards whole. An article's home is the first shard to hold its id's hash.

Rows that lie anywhere else are dealt out to their home. Two ids that share a hash merely share a
home, where their text tells them apart. A shard's homes follow from its hashes and those of the
shards before it, so they are kept until one of these changes.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, takewhile
from pathlib import Path

import numpy as np
import numpy.typing as npt
from pydantic import BaseModel

from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import digest
from tagscore.runtime.entries import Entry
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.series import starts_run, without_repeats
from tagscore.runtime.workspace import Workspace
from tagscore.shards.dealing import deal, in_entry
from tagscore.shards.hashing import Hashes, hash_texts
from tagscore.shards.shard import Piece, Shard, read_ids

_MOVES = "moves.json"
_STAYS = -1
_FILE = "hashes.bin"
_TYPE = np.dtype("<u8")


class MoveJob(CachedJob):
    stage = "shards"
    shard: Shard
    hashes: str  # the entry with its hashes
    homes: list[str]  # those of the earlier shards that are home to any of its articles


class _Move(BaseModel):
    """What became of those files of one source that hold any row from elsewhere."""

    dealt: set[str]  # their paths
    pieces: dict[int, Piece]  # by place in the job's homes, or _STAYS


class _Moves(BaseModel):
    by_source: dict[str, _Move] = {}


def send_home(workspace: Workspace, shards: list[Shard]) -> list[Shard]:
    """The shards in order, each with all rows of its articles. Any that is left empty is gone."""
    hashes = hash_shards(workspace, shards)
    homes = find_homes(workspace, hashes)
    keys, jobs = {}, {}
    for number, shard in enumerate(shards):
        if homes[number]:
            entries = [hashes[home] for home in homes[number]]
            keys[number] = f"move {_paths(shard)} {shard.key} {[entry.name for entry in entries]}"
            jobs[keys[number]] = MoveJob(
                shard=shard, hashes=hashes[number].path, homes=[entry.path for entry in entries]
            )
    moved = workspace.run_cached("Sending rows home", move_rows, jobs)

    whole: dict[int, Shard] = defaultdict(Shard)
    for number, shard in enumerate(shards):
        moves = _read_moves(moved[keys[number]]) if number in keys else {}
        for source, files in shard.files.items():
            move = moves.get(source, _Move(dealt=set(), pieces={}))
            for file in files:
                if file.path not in move.dealt:
                    whole[number].add(source, file)
            for target, piece in move.pieces.items():
                whole[number if target == _STAYS else homes[number][target]].add(source, piece)
    return [whole[number] for number in sorted(whole)]


def _paths(shard: Shard) -> list[str]:
    """A shard's key does not say in which pieces its rows lie, and a move names those."""
    return sorted(file.path for files in shard.files.values() for file in files)


def _read_moves(entry: Entry) -> dict[str, _Move]:
    moves = _Moves.model_validate_json(entry.read(_MOVES)).by_source
    for move in moves.values():
        move.pieces = {target: in_entry(piece, entry.path) for target, piece in move.pieces.items()}
    return moves


def move_rows(path: str) -> None:
    """Run the job at that path. A file whose rows all stay is left as it lies."""
    with MoveJob.build(path) as (job, folder, _):
        routes, moves = _Routes(job), _Moves()
        for position, (source, files) in enumerate(job.shard.files.items()):
            leaving = [
                file
                for file in files
                if any((routes.targets(hash_texts(ids)) != _STAYS).any() for ids in read_ids(file))
            ]
            pieces = deal(leaving, routes.targets, folder / str(position))
            moves.by_source[source] = _Move(dealt={file.path for file in leaving}, pieces=pieces)
        (folder / _MOVES).write_text(moves.model_dump_json())


class _Routes:
    """The hashes of a shard that have their home elsewhere."""

    def __init__(self, job: MoveJob) -> None:
        hashes = read_hashes(job.hashes)
        targets = np.full(len(hashes), _STAYS, np.int32)
        for target, home in enumerate(job.homes):
            places, is_found = _look_up(read_hashes(home), within=hashes)
            shared = places[is_found]
            targets[shared[targets[shared] == _STAYS]] = target
        self._hashes, self._targets = hashes[targets != _STAYS], targets[targets != _STAYS]

    def targets(self, hashes: Hashes) -> npt.NDArray[np.int32]:
        places, is_found = _look_up(hashes, within=self._hashes)
        return np.where(is_found, self._targets[places], np.int32(_STAYS))


def _look_up(hashes: Hashes, within: Hashes) -> tuple[npt.NDArray[np.intp], npt.NDArray[np.bool_]]:
    """The place of each among sorted hashes, and whether it is really there."""
    places = within.searchsorted(hashes).clip(max=len(within) - 1)
    return places, within[places] == hashes


class HashJob(CachedJob):
    stage = "shards"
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
    return np.frombuffer(Entry(entry).read(_FILE), _TYPE)


def find_homes(workspace: Workspace, entries: list[Entry]) -> list[list[int]]:
    """For each shard, the earlier ones that are the first to hold any of its hashes, in order."""
    manifest = workspace.cache.manifest
    keys = list(accumulate((entry.name for entry in entries), digest))
    known = {keys[0]: [], **manifest.homes}  # the first shard has none before it
    homes = [known[key] for key in takewhile(known.__contains__, keys)]
    if len(homes) < len(entries):
        files = [entry.fetch(_FILE, workspace.scratch) for entry in entries]
        homes += _search_homes(files, len(homes), workspace.budget)
    manifest.homes = dict(zip(keys, homes, strict=True))
    return homes


def _search_homes(files: list[Path], first_new: int, budget: Budget) -> list[list[int]]:
    """Those of the shards from `first_new` on. A worker has one range of hashes at a time."""
    count = sum(file.stat().st_size for file in files) // _TYPE.itemsize
    passes = budget.workers * (count * budget.sizes.per_hash // budget.database + 1)
    bounds = [2**64 * step // passes for step in range(passes + 1)]

    def search(low: int, high: int) -> list[tuple[int, int]]:
        new = [_read_range(file, low, high - 1) for file in files[first_new:]]
        wanted = np.sort(np.concatenate(new))
        old = [_in_both(_read_range(file, low, high - 1), wanted) for file in files[:first_new]]
        if starts_run(wanted).all() and not any(map(len, old)):
            return []
        return _find_sharing(old + new)

    homes: list[set[int]] = [set() for _ in files]
    with ThreadPoolExecutor(budget.workers) as threads:
        for shard, home in chain.from_iterable(threads.map(search, bounds, bounds[1:])):
            homes[shard].add(home)
    return [sorted(numbers) for numbers in homes[first_new:]]


def _in_both(*sorted_hashes: Hashes) -> Hashes:
    fewer, more = sorted(sorted_hashes, key=len)
    return without_repeats(fewer[_look_up(fewer, within=more)[1]])


def _read_range(file: Path, lowest: int, highest: int) -> Hashes:
    hashes = np.memmap(file, _TYPE, "r")
    start = hashes.searchsorted(np.uint64(lowest), "left")
    return np.array(hashes[start : hashes.searchsorted(np.uint64(highest), "right")])


def _find_sharing(by_shard: list[Hashes]) -> list[tuple[int, int]]:
    """Each pair of a shard and the first shard to hold one of its hashes, if that is another."""
    hashes = np.concatenate(by_shard)
    order = hashes.argsort(kind="stable")
    is_first = starts_run(hashes[order])
    sizes = [len(of_shard) for of_shard in by_shard]
    shard = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)[order]
    home = shard[is_first][is_first.cumsum(dtype=np.uint32) - 1]
    pairs = shard[~is_first].astype(np.uint64) * len(sizes) + home[~is_first]
    return [divmod(pair, len(sizes)) for pair in without_repeats(np.sort(pairs)).tolist()]
