"""Chooses the plan, and cuts the inputs into shards that fit a worker's memory."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl
from pydantic import BaseModel

from tagscore.configs.model import ARTICLES, Config
from tagscore.inputs.partitions import has_keys, shared_keys
from tagscore.inputs.rows import SourceFile, read_id_runs, read_rows
from tagscore.inputs.sources import Source
from tagscore.runtime.budget import SHARD, Budget
from tagscore.runtime.cache import digest
from tagscore.runtime.workspace import Workspace
from tagscore.shards.groups import FileGroup, group_partitions
from tagscore.shards.proof import find_overlap, hash_groups
from tagscore.shards.regroup import SCRATCH_PER_ROW, plan_regrouping, read_bucket, regroup_rows
from tagscore.shards.route import route_articles


class Shard(BaseModel):
    """Whole articles, as the users' files or the scratch buckets that hold their rows."""

    files: dict[str, list[SourceFile]] = {}  # by source
    buckets: dict[str, list[str]] = {}  # likewise

    def read(self, source: str) -> Iterator[pl.DataFrame]:
        for file in self.files.get(source, []):
            yield from read_rows(file)
        for bucket in self.buckets.get(source, []):
            yield from read_bucket(bucket)


@dataclass(frozen=True)
class PlannedShard:
    """The share of a group's articles that has this number, of `count` such shares."""

    group: FileGroup
    number: int
    count: int

    @property
    def key(self) -> str:
        return digest(self.group.identity, self.count, self.number)


@dataclass(frozen=True)
class Plan:
    kind: Literal["aligned", "hashed"]
    shards: list[PlannedShard]
    regrouped_because: str | None = None


def plan_shards(workspace: Workspace, config: Config, sources: dict[str, Source]) -> Plan:
    """Keep partitions as they lie if no article is in two of them. Else regroup all rows."""
    budget = workspace.budget
    everything = FileGroup({name: source.filled_files for name, source in sources.items()})
    keys = shared_keys(sources.values())
    if not keys:
        shards = _cut(budget, [everything])
        reason = "truth and predictions share no Hive partition key"
        return Plan("hashed", shards, reason if len(shards) > 1 else None)

    routed = ARTICLES in sources and not has_keys(sources[ARTICLES], keys)
    aligned = [source for name, source in sources.items() if not (routed and name == ARTICLES)]
    groups = group_partitions(aligned, keys, workspace.cache.manifest, budget.sizes.group_rows)
    if len(groups) == 1 and not routed:
        return Plan("aligned", _cut(budget, groups))
    hashed = hash_groups(workspace, groups)
    if overlap := find_overlap(workspace, hashed, hashes_must_differ=routed):
        return Plan("hashed", _cut(budget, [everything]), overlap)
    if routed and config.articles and (listed := everything.files[ARTICLES]):
        groups = route_articles(workspace, hashed, listed, config.articles.path)
    else:
        groups = [each.group for each in hashed]
    return Plan("aligned", _cut(budget, groups))


def _cut(budget: Budget, groups: list[FileGroup]) -> list[PlannedShard]:
    """One shard of each group that fits a worker, and several of each other."""
    sizes, shards = budget.sizes, []
    per_run = sizes.per_run + sizes.per_id_byte * _id_bytes(groups)
    for group in groups:
        scores = sum(file.rows for file in group if "score" in file.columns)
        runs = group.rows if group.runs is None else group.runs
        cost = group.rows * sizes.per_row + scores * sizes.per_score + runs * per_run
        count = 1 if cost <= budget.per_worker else math.ceil(cost / SHARD)
        shards += [PlannedShard(group, number, count) for number in range(count)]
    return shards


def _id_bytes(groups: list[FileGroup]) -> int:
    """From the start of the first and the last file. Rounded up, so that it seldom changes."""
    files = [file for group in groups for file in group]
    samples = [next(read_id_runs(file)).str.len_bytes() for file in files[:1] + files[-1:]]
    longest = max((lengths.sum() / len(lengths) for lengths in samples), default=0)
    return 16 * math.ceil(longest / 16)


def prepare_shards(workspace: Workspace, wanted: list[PlannedShard]) -> dict[str, Shard]:
    """The shards by key, ready to be read. Groups that make several are dealt out to buckets."""
    shards, jobs, regrouped, rows = {}, [], [], 0
    by_group: dict[str, list[PlannedShard]] = defaultdict(list)
    for planned in wanted:
        by_group[planned.group.identity].append(planned)
    for shares in by_group.values():
        group, count = shares[0].group, shares[0].count
        if count == 1:
            shards[shares[0].key] = Shard(files=group.files)
            continue
        by_source = plan_regrouping(workspace, group, count, {share.number for share in shares})
        jobs += [job for source_jobs in by_source.values() for job in source_jobs]
        regrouped.append(group)
        rows += group.rows * len(shares) // count
        for share in shares:
            buckets = {
                source: [f"{job.folder}/{share.number}" for job in source_jobs]
                for source, source_jobs in by_source.items()
            }
            shards[share.key] = Shard(buckets=buckets)
    space = rows * (SCRATCH_PER_ROW + _id_bytes(regrouped))
    workspace.require_space(space, "Regrouping the rows by article")
    workspace.run_jobs("Regrouping rows", regroup_rows, jobs)
    return shards
