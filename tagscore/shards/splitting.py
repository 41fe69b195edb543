"""Splits the shards that are too large for a worker, by bits of their ids' hashes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc
from pydantic import TypeAdapter

from tagscore.configs.model import TRUTH
from tagscore.inputs.rows import CLUSTER, WEIGHT, SourceFile
from tagscore.inputs.sources import Source
from tagscore.runtime.budget import SHARD, Budget, Sizes
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.dealing import BYTES_PER_ROW, deal, in_entry
from tagscore.shards.shard import Piece, Shard, read_ids

_PIECES = "pieces.json"
_PIECE_LIST = TypeAdapter(dict[int, Piece])
_JOB_ROWS = 8_000_000  # small files share a job


@dataclass(frozen=True)
class RowCosts:
    """What a row of each source takes, judged from the start of its first and last file."""

    per_row: dict[str, int]  # bytes of memory, while it is lined up
    for_articles: dict[str, float]  # likewise, for its share of its article
    disk: dict[str, int]  # bytes in a piece

    @classmethod
    def of(cls, sources: dict[str, Source], sizes: Sizes) -> Self:
        costs = cls({}, {}, {})
        for name, source in sources.items():
            id_bytes, runs_per_row = _sample_ids(source.filled_files)
            per_article = sizes.per_article + sizes.per_id_byte * id_bytes
            if any(WEIGHT in file.columns for file in source.files):
                per_article += sizes.per_weight
            if any(CLUSTER in file.columns for file in source.files):
                per_article += sizes.per_cluster
            costs.per_row[name] = sizes.per_row + (sizes.per_score if source.scored else 0)
            costs.for_articles[name] = runs_per_row * per_article
            costs.disk[name] = BYTES_PER_ROW + id_bytes
        return costs

    def count_shares(self, shard: Shard, budget: Budget) -> int:
        """Into how many it has to be split. A power of two, which seldom changes."""
        rows = {source: shard.rows_of(source) for source in shard.files}
        # Sources have their articles in common, so those count once.
        cost = max((rows[source] * self.for_articles[source] for source in rows), default=0)
        # Truth is lined up with one model at a time, while the others wait.
        waiting = budget.sizes.per_waiting_row
        more = {source: rows[source] * (self.per_row[source] - waiting) for source in rows}
        cost += sum(rows.values()) * waiting + more.pop(TRUTH, 0) + max(more.values(), default=0)
        if cost <= budget.per_worker:
            return 1
        return 1 << math.ceil(math.log2(cost / min(SHARD, budget.per_worker)))


def _sample_ids(files: list[SourceFile]) -> tuple[int, float]:
    """The bytes of an id, and the share of rows that start a run of one id. Both are rounded up."""
    id_bytes, runs_per_row = 0.0, 0.0
    for file in {file.path: file for file in files[:1] + files[-1:]}.values():
        ids = next(read_ids(file))
        runs = 1 + pc.not_equal(ids[1:], ids[:-1]).true_count
        id_bytes = max(id_bytes, pc.mean(pc.binary_length(ids)).as_py())
        runs_per_row = max(runs_per_row, runs / len(ids))
    return 16 * math.ceil(id_bytes / 16), math.ceil(8 * runs_per_row) / 8


class SplitJob(CachedJob):
    source: str
    files: list[SourceFile | Piece]
    shares: int
    first_bit: int

    @property
    def key(self) -> str:
        return f"split {Shard(files={self.source: self.files}).key} {self.shares} {self.first_bit}"


def split_large(
    workspace: Workspace, shards: list[Shard], costs: RowCosts, first_bit: int
) -> list[Shard]:
    """The shards in order, with each that is too large replaced by its shares.

    A share that is split again needs other bits of the hash, so `first_bit` says where to start.
    """
    jobs_by_shard = [
        list(_plan_jobs(shard, costs, workspace.budget, first_bit)) for shard in shards
    ]

    def check_space(due: list[SplitJob]) -> list[SplitJob]:
        size = sum(file.rows * costs.disk[job.source] for job in due for file in job.files)
        workspace.require_space(size, "Dealing the rows out by article")
        return due

    jobs = {job.key: job for jobs in jobs_by_shard for job in jobs}
    entries = workspace.run_cached("Dealing rows out", split_files, jobs, check_space)
    result = []
    for shard, shard_jobs in zip(shards, jobs_by_shard, strict=True):
        shares: dict[int, Shard] = {}
        for job in shard_jobs:
            entry = entries[job.key]
            pieces = _PIECE_LIST.validate_json((entry.folder / _PIECES).read_bytes())
            for number, piece in pieces.items():
                shares.setdefault(number, Shard()).add(job.source, in_entry(piece, entry.path))
        result += [shares[number] for number in sorted(shares)] or [shard]
    return result


def _plan_jobs(shard: Shard, costs: RowCosts, budget: Budget, first_bit: int) -> Iterator[SplitJob]:
    shares = costs.count_shares(shard, budget)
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
