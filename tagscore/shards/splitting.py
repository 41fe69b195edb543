"""Splits the shards that are too large for a worker, by bits of their ids' hashes."""

from collections.abc import Iterator

import numpy as np
from pydantic import TypeAdapter

from tagscore.inputs.rows import SourceFile
from tagscore.runtime.budget import Budget
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.dealing import deal, in_entry
from tagscore.shards.footprint import Footprints
from tagscore.shards.shard import Piece, Shard

_PIECES = "pieces.json"
_PIECE_LIST = TypeAdapter(dict[int, Piece])
_JOB_ROWS = 8_000_000  # small files share a job


class SplitJob(CachedJob):
    stage = "shards"
    source: str
    files: list[SourceFile | Piece]
    shares: int
    first_bit: int

    @property
    def key(self) -> str:
        return f"split {Shard(files={self.source: self.files}).key} {self.shares} {self.first_bit}"


def split_large(
    workspace: Workspace, shards: list[Shard], footprints: Footprints, first_bit: int
) -> list[Shard]:
    """The shards in order, with each that is too large replaced by its shares.

    A share that is split again needs other bits of the hash, so `first_bit` says where to start.
    """
    jobs_by_shard = [
        list(_plan_jobs(shard, footprints, workspace.budget, first_bit)) for shard in shards
    ]

    def check_space(due: list[SplitJob]) -> list[SplitJob]:
        size = sum(footprints.on_disk(job.source, file) for job in due for file in job.files)
        workspace.require_space(size, "Dealing the rows out by article")
        return due

    jobs = {job.key: job for jobs in jobs_by_shard for job in jobs}
    entries = workspace.run_cached("Dealing rows out", split_files, jobs, check_space)
    result = []
    for shard, shard_jobs in zip(shards, jobs_by_shard, strict=True):
        shares: dict[int, Shard] = {}
        for job in shard_jobs:
            entry = entries[job.key]
            pieces = _PIECE_LIST.validate_json(entry.read(_PIECES))
            for number, piece in pieces.items():
                shares.setdefault(number, Shard()).add(job.source, in_entry(piece, entry.path))
        result += [shares[number] for number in sorted(shares)] or [shard]
    return result


def _plan_jobs(
    shard: Shard, footprints: Footprints, budget: Budget, first_bit: int
) -> Iterator[SplitJob]:
    shares = footprints.count_shares(shard, budget)
    if shares == 1:
        return
    for source, files in shard.files.items():
        taken, rows = [], 0
        for file in files:
            taken.append(file)
            rows += file.rows
            if rows >= _JOB_ROWS or file is files[-1]:
                yield SplitJob(source=source, files=taken, shares=shares, first_bit=first_bit)
                taken, rows = [], 0


def split_files(path: str) -> None:
    """Run the job at that path."""
    with SplitJob.build(path) as (job, folder, _):
        kind = np.min_scalar_type(job.shares)  # narrow numbers sort fastest
        pieces = deal(
            job.files,
            lambda hashes: ((hashes >> job.first_bit) & (job.shares - 1)).astype(kind),
            folder / "share",
        )
        (folder / _PIECES).write_bytes(_PIECE_LIST.dump_json(pieces))
