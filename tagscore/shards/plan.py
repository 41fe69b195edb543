"""Chooses the plan, and cuts the inputs into shards that fit a worker's memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl
from pydantic import BaseModel

from tagscore.configs.model import ARTICLES
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import Part, read_id_runs, read_part
from tagscore.runtime import budget
from tagscore.runtime.run import Run
from tagscore.shards.groups import Pack, filled, has_keys, pack_partitions, shared_keys
from tagscore.shards.proof import find_overlap, survey
from tagscore.shards.regroup import SCRATCH_PER_ROW, plan_regrouping, read_bucket, regroup_rows
from tagscore.shards.route import route_articles

# Peak bytes while a shard is counted.
_PER_ROW = 65
_PER_SCORE = 50
_PER_RUN = 70
_PER_ID_BYTE = 2.2  # for each run


class Shard(BaseModel):
    """Whole articles: users' files or scratch buckets, by source."""

    parts: dict[str, list[Part]] = {}
    buckets: dict[str, list[str]] = {}

    def read(self, source: str) -> Iterator[pl.DataFrame]:
        for part in self.parts.get(source, []):
            yield from read_part(part)
        for bucket in self.buckets.get(source, []):
            yield from read_bucket(bucket)


@dataclass(frozen=True)
class Plan:
    kind: Literal["aligned", "hashed"]
    packs: list[tuple[Pack, int]]  # each with the number of shards that it makes
    regrouped_because: str | None = None


def plan_shards(run: Run, inputs: Inputs) -> Plan:
    sources = inputs.sources
    everything = Pack({name: filled(source) for name, source in sources.items()})
    keys = shared_keys(sources)
    if not keys:
        sized = _sized(run, [everything])
        reason = "truth and predictions share no Hive partition key"
        return Plan("hashed", sized, reason if sized[0][1] > 1 else None)

    routed = ARTICLES in sources and not has_keys(sources[ARTICLES], keys)
    aligned = [source for name, source in sources.items() if not (routed and name == ARTICLES)]
    packs = pack_partitions(aligned, keys, run.cache.manifest)
    if len(packs) == 1 and not routed:
        return Plan("aligned", _sized(run, packs))
    surveyed = survey(run, packs)
    if overlap := find_overlap(run, surveyed, hashes_must_differ=routed):
        return Plan("hashed", _sized(run, [everything]), overlap)
    if routed and run.config.articles and (listed := everything.parts[ARTICLES]):
        packs = route_articles(run, surveyed, listed, run.config.articles.path)
        return Plan("aligned", _sized(run, packs))
    return Plan("aligned", _sized(run, list(surveyed.values())))


def _sized(run: Run, packs: list[Pack]) -> list[tuple[Pack, int]]:
    sized, per_run = [], _PER_RUN + _PER_ID_BYTE * _id_bytes(packs)
    for pack in packs:
        scores = sum(part.rows for part in pack if "score" in part.columns)
        runs = pack.rows if pack.runs is None else pack.runs
        cost = pack.rows * _PER_ROW + scores * _PER_SCORE + runs * per_run
        sized.append((pack, 1 if cost <= run.budget.per_worker else math.ceil(cost / budget.SHARD)))
    return sized


def _id_bytes(packs: list[Pack]) -> int:
    """From the start of the first and the last file. Rounded up, so that it seldom changes."""
    parts = [part.only("article_id") for pack in packs for part in pack]
    lengths = [next(read_id_runs(part)).str.len_bytes() for part in parts[:1] + parts[-1:]]
    return 16 * math.ceil(max((it.sum() / len(it) for it in lengths), default=0) / 16)


def make_shards(run: Run, wanted: list[tuple[Pack, int, set[int]]]) -> list[dict[int, Shard]]:
    """For each pack and its number of shards, the wanted ones of these, ready to be read."""
    shards, all_jobs, regrouped, rows = [], [], [], 0
    for pack, count, numbers in wanted:
        if count == 1 or not numbers:
            shards.append({number: Shard(parts=pack.parts) for number in numbers})
            continue
        jobs = plan_regrouping(run, pack, count, numbers)
        all_jobs += [job for some in jobs.values() for job in some]
        regrouped.append(pack)
        rows += pack.rows * len(numbers) // count
        shards.append(
            {
                n: Shard(buckets={it: [f"{job.folder}/{n}" for job in jobs[it]] for it in jobs})
                for n in sorted(numbers)
            }
        )
    space = rows * (SCRATCH_PER_ROW + _id_bytes(regrouped))
    run.require_space(space, "Regrouping the rows by article")
    run.map("Regrouping rows", regroup_rows, all_jobs)
    return shards
