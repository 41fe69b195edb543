"""Counts every needed state of each shard that is not in the cache yet."""

from functools import partial
from pathlib import Path

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.runtime.cache import digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.lineup import Lineup, line_up
from tagscore.shards.numbered import NumberedShard
from tagscore.shards.plan import Plan, Shard, prepare_shards
from tagscore.shards.rules import Rules, make_rules
from tagscore.sql.database import Database, connect
from tagscore.states import additive
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tagscore.states.stored import CountedShards, Need


class CountJob(CachedJob):
    shard_key: str
    shard: Shard = Shard()  # filled in only if the job has to run
    rules: Rules
    needs: list[Need]
    shared: str  # the folder with the tables that the rules name
    database_memory: int


def count_shards(workspace: Workspace, config: Config, inputs: Inputs, plan: Plan) -> CountedShards:
    rules, needs = make_rules(workspace, config, inputs), _find_needs(config, inputs)
    settings = digest(rules, needs, [STATES[need.state].definition() for need in needs])
    planned = {shard.key: shard for shard in plan.shards}
    jobs = {
        digest(settings, key): CountJob(
            shard_key=key,
            rules=rules,
            needs=needs,
            shared=workspace.shared,
            database_memory=workspace.budget.per_worker // 3,
        )
        for key in planned
    }

    def with_shards(due: list[CountJob]) -> list[CountJob]:
        shards = prepare_shards(workspace, [planned[job.shard_key] for job in due])
        return [job.model_copy(update={"shard": shards[job.shard_key]}) for job in due]

    entries = workspace.run_cached("Counting shards", count_shard, jobs, with_shards)
    return CountedShards(needs, list(entries.values()))


def _find_needs(config: Config, inputs: Inputs) -> list[Need]:
    return [
        Need(state=name, sources=sources, settings=state.settings(config))
        for name, state in STATES.items()
        if (sources := state.needed_for(config, inputs))
    ]


def count_shard(path: str) -> None:
    """Run the job at that path."""
    with (
        CountJob.build(path) as (job, folder, scratch),
        connect(job.database_memory, 1, scratch) as database,
    ):
        shard = NumberedShard(job.shard, job.rules, job.shared, database)
        line_up(shard, partial(_count_source, job.needs, database, folder))


def _count_source(needs: list[Need], database: Database, folder: Path, lineup: Lineup) -> None:
    for need in needs:
        if lineup.source not in need.sources:
            continue
        state, file = STATES[need.state], folder / need.file_name(lineup.source)
        if isinstance(state, State):
            additive.count(state, lineup, need.settings, database, file)
        else:
            state.count(lineup, need.settings, database, file)
