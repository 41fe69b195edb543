"""Counts the shards that have no stored state yet."""

from dataclasses import dataclass
from pathlib import Path

from tagscore.inputs.inputs import Inputs
from tagscore.runtime.cache import code_version, digest
from tagscore.runtime.run import Run
from tagscore.shards.lineup import CountJob, count_shard, state_file
from tagscore.shards.plan import Plan, make_shards
from tagscore.shards.rules import Counting, counting_settings


@dataclass(frozen=True)
class States:
    counting: Counting
    folders: list[Path]  # one per shard
    reused: int

    def files(self, state: str, *sources: str) -> list[Path]:
        names = [state_file(state, source, self.counting) for source in sources]
        return [folder / name for folder in self.folders for name in names]


def count_shards(run: Run, inputs: Inputs, plan: Plan) -> States:
    counting = counting_settings(run, inputs)
    settings = digest(code_version(), counting)
    keys = []
    for pack, count in plan.packs:
        identity = pack.identity
        keys.append([digest(settings, identity, count, number) for number in range(count)])
    all_keys = [key for some in keys for key in some]
    missing = set(run.cache.claim(all_keys))

    wanted = [
        (pack, count, {number for number, key in enumerate(some) if key in missing})
        for (pack, count), some in zip(plan.packs, keys, strict=True)
    ]
    jobs = [
        CountJob(
            shard=shard,
            counting=counting,
            side_tables=run.shared,
            database_memory=run.budget.per_worker // 3,
            entry=run.cache.path(some[number]),
        )
        for some, shards in zip(keys, make_shards(run, wanted), strict=True)
        for number, shard in shards.items()
    ]
    run.map("Counting shards", count_shard, jobs)
    return States(counting, [run.cache.open(key) for key in all_keys], len(all_keys) - len(missing))
