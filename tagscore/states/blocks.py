"""Adds settled shards up in blocks, which are cached. One old correction then redoes one block."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from tagscore.inputs.days import Calendar
from tagscore.runtime import storage
from tagscore.runtime.cache import Entry, digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.folding import settled_era
from tagscore.sql.database import connect
from tagscore.states import adding_up
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tagscore.states.stored import Block, CountedShards, Need


class BlockJob(CachedJob):
    shards: list[str]  # their entries
    day: date  # that stands for all of theirs
    needs: list[Need]
    database_memory: int


def add_up_blocks(
    workspace: Workspace, counted: CountedShards, calendar: Calendar
) -> CountedShards:
    """The shards, with a block for each full run of settled ones."""
    needs = [need for need in counted.needs if _goes_in_blocks(need)]
    members, jobs = {}, {}
    for era, entries in _plan_blocks(counted, calendar, workspace.budget.sizes.block_shards):
        key = digest("block", era, [entry.name for entry in entries])
        members[key] = entries
        jobs[key] = BlockJob(
            shards=[entry.path for entry in entries],
            day=era,
            needs=needs,
            database_memory=workspace.budget.per_worker * 2 // 3,
        )
    entries_by_key = workspace.run_cached("Adding up settled shards", add_up_block, jobs)
    states = {need.state for need in needs}
    blocks = [Block(entry, members[key], states) for key, entry in entries_by_key.items()]
    return replace(counted, blocks=blocks)


def _plan_blocks(
    counted: CountedShards, calendar: Calendar, size: int
) -> Iterator[tuple[date, list[Entry]]]:
    """A block's shards lie in one era, so each model covers all of it or none."""
    by_era = defaultdict(list)
    for shard in counted.shards:
        if era := settled_era(shard.folds, calendar):
            by_era[era].append(shard.entry)
    for era, settled in by_era.items():
        for start in range(0, len(settled) - size + 1, size):
            yield era, settled[start : start + size]


def _goes_in_blocks(need: Need) -> bool:
    state = STATES[need.state]
    return isinstance(state, State) and not state.keeps_days


def add_up_block(path: str) -> None:
    """Run the job at that path."""
    with (
        BlockJob.build(path) as (job, folder, scratch),
        connect(job.database_memory, 1, scratch) as database,
    ):
        for need in job.needs:
            state = STATES[need.state]
            assert isinstance(state, State)
            for name in map(need.file_name, need.sources):
                files = [storage.local_copy(f"{shard}/{name}", scratch) for shard in job.shards]
                adding_up.write_block(state, need, files, job.day, database, folder / name)
