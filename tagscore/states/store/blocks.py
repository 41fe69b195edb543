"""Combines settled shards in blocks, and those in blocks of blocks, which are cached.

So a night reads few entries at any age, and an old correction redoes one block of each size.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.rows import DAY
from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import digest
from tagscore.runtime.entries import Entry
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import connect
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tagscore.states.store.counted import CountedShards, Need, Part, StoredState
from tagscore.states.store.folds import settled_era
from tagscore.states.store.names import JointNames, write_names
from tagscore.states.store.sum_files import SumFiles, write_sums

ByEra = dict[date, list[Part]]  # a block lies in one era, so each model covers all of it or none


class BlockJob(CachedJob):
    members: list[str]  # their entries
    day: date  # that stands for all of theirs
    needs: list[Need]
    budget: Budget


def add_up_blocks(
    workspace: Workspace, counted: CountedShards, calendar: Calendar
) -> CountedShards:
    """The shards, with blocks in place of as many settled parts as fill one."""
    size = workspace.budget.sizes.block_parts
    parts: list[Part] = []
    settled: ByEra = defaultdict(list)
    for part in counted.parts:
        era = settled_era(part.folds[0], calendar)
        (settled[era] if era else parts).append(part)
    while settled:
        groups = []
        for era, alike in settled.items():
            full = len(alike) - len(alike) % size
            groups += [(era, alike[start : start + size]) for start in range(0, full, size)]
            parts += alike[full:]
        settled = _make_blocks(workspace, groups, counted.needs)
    return replace(counted, parts=parts)


def _make_blocks(
    workspace: Workspace, groups: list[tuple[date, list[Part]]], needs: list[Need]
) -> ByEra:
    jobs = {
        digest("block", era, [part.entry.name for part in parts]): BlockJob(
            members=[part.entry.path for part in parts],
            day=era,
            needs=needs,
            budget=workspace.budget,
        )
        for era, parts in groups
    }
    entries = workspace.run_cached("Adding up settled shards", add_up_block, jobs)
    blocks: ByEra = defaultdict(list)
    for (era, parts), entry in zip(groups, entries.values(), strict=True):
        blocks[era].append(Part(entry, [folds for part in parts for folds in part.folds]))
    return blocks


def add_up_block(path: str) -> None:
    """Run the job at that path."""
    with (
        BlockJob.build(path) as (job, folder, scratch),
        connect(job.budget.per_worker * 2 // 3, 1, scratch) as database,
    ):
        entries = [Entry(member) for member in job.members]
        joint = JointNames(entries, scratch)
        for kind, names in joint.names.items():
            write_names(kind, names, folder)
        for need in job.needs:
            for source in need.sources:
                state, file = STATES[need.state], folder / need.file_name(source)
                stored = StoredState(
                    need, source, entries, Days(), joint, database, job.budget, scratch
                )
                if isinstance(state, State):
                    _combine_sums(state, stored, job.day, file)
                else:
                    state.combine(stored, job.day, file)


def _combine_sums(state: State, stored: StoredState, day: date, file: Path) -> None:
    files = SumFiles(state, stored)
    keys = [key for key in (*state.stored_heading, *state.keys) if key != DAY or state.keeps_days]
    ranges = files.ranges(range(stored.joint.names["slices"].height), Days())
    batches = (rows for values in ranges for rows in files.add_up(keys, values, Days()))
    if not state.keeps_days:
        batches = (rows.with_columns(pl.lit(day).alias(DAY)) for rows in batches)
    write_sums(state, batches, file)
