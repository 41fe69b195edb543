"""Adds settled shards up in blocks, which are cached. One old correction then redoes one block."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import polars as pl

from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.rows import DAY
from tagscore.runtime import storage
from tagscore.runtime.cache import Entry, digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import connect
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tagscore.states.store.counted import Block, CountedShards, Need
from tagscore.states.store.days import settled_era
from tagscore.states.store.names import KINDS, JointNames, names_file, write_names
from tagscore.states.store.sum_files import SumFiles, write_sums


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
        needs = {need.file_name(source): need for need in job.needs for source in need.sources}
        wanted = [*needs, *map(names_file, KINDS)]
        shards = [storage.local_copy(shard, wanted, scratch) for shard in job.shards]
        joint = JointNames(shards, database, scratch)
        for kind, names in joint.names.items():
            write_names(kind, names, folder)
        for name, need in needs.items():
            state = STATES[need.state]
            assert isinstance(state, State)
            sums = state.stored_sums(need.is_weighted)
            files = SumFiles(state, [shard / name for shard in shards], sums, joint, database)
            write_sums(state, _as_one_day(files, job.day), folder / name)


def _as_one_day(files: SumFiles, day: date) -> Iterator[pl.DataFrame]:
    """Their sums, in the form that each of them has."""
    keys = [key for key in files.state.stored_heading if key != DAY] + list(files.state.keys)
    for values in files.ranges(range(files.joint.names["slices"].height)):
        for rows in files.add_up(keys, values, Days()):
            yield rows.with_columns(pl.lit(day).alias(DAY))
