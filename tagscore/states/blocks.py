"""Adds settled shards up in blocks, which are cached. One old correction then redoes one block."""

from dataclasses import replace

from tagscore.inputs.days import Days
from tagscore.runtime import storage
from tagscore.runtime.cache import digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.folding import is_settled
from tagscore.sql.database import connect
from tagscore.states import adding_up
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tagscore.states.stored import Block, CountedShards, Need


class BlockJob(CachedJob):
    shards: list[str]  # their entries
    needs: list[Need]
    database_memory: int


def add_up_blocks(workspace: Workspace, counted: CountedShards, days: Days) -> CountedShards:
    """The shards, with a block for each full run of settled ones."""
    settled = [shard.entry for shard in counted.shards if is_settled(shard.folds, days)]
    needs = [need for need in counted.needs if _goes_in_blocks(need)]
    size = workspace.budget.sizes.block_shards
    members, jobs = {}, {}
    for start in range(0, len(settled) - size + 1, size):
        entries = settled[start : start + size]
        key = digest("block", [entry.name for entry in entries])
        members[key] = entries
        jobs[key] = BlockJob(
            shards=[entry.path for entry in entries],
            needs=needs,
            database_memory=workspace.budget.per_worker * 2 // 3,
        )
    entries_by_key = workspace.run_cached("Adding up settled shards", add_up_block, jobs)
    states = {need.state for need in needs}
    blocks = [Block(entry, members[key], states) for key, entry in entries_by_key.items()]
    return replace(counted, blocks=blocks)


def _goes_in_blocks(need: Need) -> bool:
    state = STATES[need.state]
    return isinstance(state, State) and not state.every_article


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
                adding_up.write_block(state, files, database, folder / name)
