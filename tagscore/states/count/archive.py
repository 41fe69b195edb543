"""Counts every needed state of each shard that is not in the cache yet."""

from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.matching.articles import TwoValuesError
from tagscore.matching.lineup import Lineup
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.model_lineup import ModelLineup, line_up
from tagscore.matching.rules import Rules, make_rules
from tagscore.runtime.cache import Folds, digest
from tagscore.runtime.entries import building
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace
from tagscore.shards.homes import HashJob, hashes_key, write_hashes
from tagscore.shards.plan import make_whole, plan_shards
from tagscore.shards.shard import Shard
from tagscore.sql.database import Database, connect
from tagscore.states.catalog import STATES
from tagscore.states.count.counter import SumCounter
from tagscore.states.count.exports import Export
from tagscore.states.count.headings import Headings
from tagscore.states.state import State
from tagscore.states.store.counted import CountedShard, CountedShards, Need, Part
from tagscore.states.store.folds import plan_folds, serves
from tagscore.states.store.names import write_names

_FOLDS = "folds.json"


class CountJob(CachedJob):
    shard: Shard
    rules: Rules
    needs: list[Need]
    export: Export | None
    cuts: list[date]  # by which its days are folded
    hashes: str | None  # an entry to make too, of its ids' hashes
    shared: str  # the folder with the tables that the rules name
    database_memory: int


def count_archive(
    workspace: Workspace, config: Config, inputs: Inputs, export: Export | None = None
) -> CountedShards:
    """From the inputs' files to the states of whole shards, in steps of the runner."""
    step = workspace.runner.step
    plan = step(plan_shards, workspace, inputs.sources)
    step(count_ahead, workspace, config, inputs, plan.to_count_ahead, export)
    shards = step(make_whole, workspace, plan)
    for_counting = workspace.with_room_for(max(map(plan.footprints.in_memory, shards)))
    return step(count_shards, for_counting, config, inputs, shards, export)


def count_ahead(
    workspace: Workspace, config: Config, inputs: Inputs, shards: list[Shard], export: Export | None
) -> None:
    """Count new shards as they lie, and keep their hashes. Then most files are read only once.

    A shard may yet turn out to lack rows of its articles, so no fault that shows here stands.
    """
    unhashed = workspace.claim_missing(HashJob.stage, map(hashes_key, shards))
    new = [shard for shard in shards if hashes_key(shard) in unhashed]
    with suppress(InputError):
        _count(workspace, config, inputs, new, export, hashes=unhashed)


def count_shards(
    workspace: Workspace, config: Config, inputs: Inputs, shards: list[Shard], export: Export | None
) -> CountedShards:
    """The states of whole shards. Those that lie as they did when counted ahead are done."""
    try:
        counted = _count(workspace, config, inputs, shards, export, hashes={})
    except TwoValuesError as error:
        raise error.with_files(inputs.sources) from None
    workspace.cache.manifest.folds = {shard.folds_key: shard.folds for shard in counted.shards}
    return counted


def _count(
    workspace: Workspace,
    config: Config,
    inputs: Inputs,
    shards: list[Shard],
    export: Export | None,
    hashes: dict[str, str],
) -> CountedShards:
    rules, needs = make_rules(workspace, config, inputs), _find_needs(config, inputs)
    settings = digest(rules, needs, export, [STATES[need.state].definition() for need in needs])
    manifest, unfolded_days = workspace.cache.manifest, workspace.budget.sizes.unfolded_days
    # Before their rows are sent home, two shards may be copies of each other.
    by_key = {digest(settings, shard.key): shard for shard in shards}
    jobs = {}
    for key, shard in by_key.items():
        planned = plan_folds(inputs.calendar, unfolded_days, manifest.folds.get(key))
        manifest.folds[key] = planned  # so that a run after a crash finds what this one counted
        jobs[digest(key, planned.cuts)] = CountJob(
            shard=shard,
            rules=rules,
            needs=needs,
            export=export,
            cuts=planned.cuts,
            hashes=hashes.get(hashes_key(shard)),
            shared=workspace.shared,
            database_memory=workspace.budget.per_worker // 3,
        )
    entries = workspace.run_cached("Counting shards", count_shard, jobs)

    counted = []
    for (key, shard), entry in zip(by_key.items(), entries.values(), strict=True):
        folds = manifest.folds[key]
        if folds.is_a_plan:
            folds = Folds.model_validate_json(entry.read(_FOLDS))
        assert serves(folds, inputs.calendar), "A shard folds days that this run tells apart."
        counted.append(CountedShard(key, shard, entry, folds))
    return CountedShards(needs, counted, [Part(each.entry, [each.folds]) for each in counted])


def _find_needs(config: Config, inputs: Inputs) -> list[Need]:
    return [
        Need(
            state=name,
            sources=sources,
            settings=state.settings(config),
            is_weighted=config.weight is not None,
        )
        for name, state in STATES.items()
        if (sources := state.needed_for(config, inputs))
    ]


def count_shard(path: str) -> None:
    """Run the job at that path."""
    with (
        CountJob.build(path) as (job, folder, scratch),
        connect(job.database_memory, 1, scratch) as database,
    ):
        shard = LoadedShard(job.shard, job.rules, job.cuts, job.shared, database)
        if job.hashes:
            with building(job.hashes, scratch) as hashes_folder:
                write_hashes(shard.hashes, hashes_folder)
        (folder / _FOLDS).write_text(shard.folds.model_dump_json())
        write_names("topics", shard.topic_names.to_frame("topic"), folder)
        headings = Headings(shard)
        write_names("slices", headings.names, folder)
        line_up(shard, partial(_count_source, job, headings, database, folder))


def _count_source(
    job: CountJob, headings: Headings, database: Database, folder: Path, lineup: Lineup
) -> None:
    if job.export and isinstance(lineup, ModelLineup):
        job.export.write(lineup, folder)
    for need in job.needs:
        if lineup.source not in need.sources:
            continue
        state, file = STATES[need.state], folder / need.file_name(lineup.source)
        if isinstance(state, State):
            SumCounter(state, lineup, headings, need.settings, database).write(file)
        else:
            state.count(lineup, need.settings, database, file)
