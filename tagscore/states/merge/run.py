"""Merges the shards' states into the sums of a run: all that its numbers are derived from."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.sheets import refuse_rewritten_ids
from tagscore.metrics.catalog import catalog
from tagscore.runtime.budget import Budget
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import Database
from tagscore.states.catalog import (
    ANSWERS,
    BOTH_ANSWERED,
    GROUPED_SHAPES,
    HALVES,
    SCORE_STEPS,
    SHAPES,
    STATES,
    TALLIES,
    TOPIC_COUNTS,
    TRUE_TAGS,
    UNVERIFIED_STEPS,
    VERIFIED,
    VOTES,
)
from tagscore.states.custom.sheet_checks import STRAY_IDS
from tagscore.states.merge.sums import Added, Windows, add_up
from tagscore.states.merge.totals import (
    Tallies,
    Totals,
    find_totals,
    for_every_topic,
    slice_sizes,
    whole_counts,
)
from tagscore.states.state import AnyState, CustomState, State
from tagscore.states.store.counted import CountedShards, Need, StoredState
from tagscore.states.store.names import JointNames

S = TypeVar("S", bound=AnyState)
Merged = dict[str, dict[str, Any]]  # by state and source

# What holds two models against each other, besides the states that metrics read.
_FOR_PAIRS = [
    state.name
    for state in (SCORE_STEPS, UNVERIFIED_STEPS, HALVES, GROUPED_SHAPES, ANSWERS, BOTH_ANSWERED)
]


@dataclass(frozen=True)
class Sums:
    """Every state, merged over all shards."""

    totals: Totals
    _merged: Merged
    # For two models that are compared though their periods differ: the states that hold them
    # against each other, over the days that both cover.
    shared: dict[frozenset[str], "Sums"] = field(default_factory=dict)

    def rows(self, state: State) -> pl.LazyFrame | None:
        """The state's sums for all of its sources. None if it is off in this run."""
        frames: list[pl.LazyFrame] = list(self.by_source(state).values())
        return pl.concat(frames) if frames else None

    def by_source(self, state: AnyState) -> dict[str, Any]:
        """What its merge gave for each source. Empty if it is off in this run."""
        if state.name not in self._merged:
            raise LookupError(f"The state {state.name} is not listed in states/catalog.py.")
        if isinstance(state, State):
            return _rows_of(state, self._merged)
        return self._merged[state.name]

    def shared_by(self, model: str, other: str) -> "Sums":
        """Of the articles that both models cover. It is this one, unless their periods differ."""
        return self.shared.get(frozenset((model, other)), self)

    def by_lot(self, state: State) -> pl.LazyFrame:
        """For a state that is on and serves metrics: the slice `all` of all models, lot by lot."""
        frames: list[pl.LazyFrame] = [added.by_lot for added in self._merged[state.name].values()]
        return pl.concat(frames)


def _rows_of(state: State, merged: Merged) -> dict[str, pl.LazyFrame]:
    by_source: dict[str, Added] = merged[state.name]
    return {source: added.rows for source, added in by_source.items()}


def merge_states(
    workspace: Workspace, config: Config, inputs: Inputs, counted: CountedShards
) -> Sums:
    """Additive states come first, since the other merges use the totals that follow from them."""
    log.info("Adding up")
    with workspace.database() as database:
        joint = JointNames(counted.entries(Days()), workspace.scratch)
        windows = Windows(inputs.calendar.windows, inputs.windowed_slices)
        merger = _Merger(workspace, database, counted, joint, inputs.calendar, windows)
        wanted = [
            _Wanted(need, source, STATES[need.state].days(config, inputs.calendar, source))
            for need in counted.needs
            for source in need.sources
        ]
        added = merger.add_up(wanted)
        totals = find_totals(
            config,
            inputs,
            Tallies(pl.concat(_rows_of(TALLIES, added).values()).collect()),
            _rows_of(TRUE_TAGS, added).get(TRUTH),
            _rows_of(SHAPES, added),
            _rows_of(TOPIC_COUNTS, added),
            _rows_of(VERIFIED, added),
            _rows_of(VOTES, added).get(TRUTH),
        )
        _require_room_for_metrics(config, added, totals, workspace.budget)
        merged = added | merger.merge_others(wanted, totals)
        shared = {
            pair: _merge_shared_days(merger, pair, totals)
            for pair in config.model_pairs
            if len({inputs.calendar.judged_for(model) for model in pair}) > 1
        }
    if inputs.sheets is not None:
        refuse_rewritten_ids(inputs.sheets, merged[STRAY_IDS.name][TRUTH], inputs.sources)
    return Sums(totals, merged, shared)


def _require_room_for_metrics(
    config: Config, added: Merged, totals: Totals, budget: Budget
) -> None:
    """The table `metrics` is derived in memory, with a row per model, slice value and metric."""
    values = Counter(totals.sizes["model"])
    states = (STATES[metric.formula.state] for metric in catalog(config))
    sliced = [state for state in states if isinstance(state, State) and state.by_slice]
    rows = sum(values[model] for state in sliced for model in added[state.name])
    if (needed := rows * budget.sizes.per_metric_row) > budget.usable:
        raise InputError(
            f"With {max(values.values()):,} slice values, the table `metrics` has {rows:,} rows, "
            f"which needs {budget.setting_for(needed)}. Set that, and the counts are reused; or "
            "have fewer `slices`, or fewer `ranking.k`."
        )


def _merge_shared_days(merger: "_Merger", pair: frozenset[str], totals: Totals) -> Sums:
    days = merger.calendar.judged_for(*pair)
    wanted = [
        _Wanted(need, model, days)
        for need in merger.counted.needs
        for model in need.sources
        if model in pair and (STATES[need.state].serves_metrics or need.state in _FOR_PAIRS)
    ]
    added = merger.add_up(wanted)
    counts = whole_counts(_rows_of(TOPIC_COUNTS, added))
    by_model = {model: for_every_topic(rows, totals.vocabulary) for model, rows in counts.items()}
    sizes = slice_sizes(_rows_of(SHAPES, added).values())
    verified = whole_counts(_rows_of(VERIFIED, added))
    totals = replace(totals, topic_counts=by_model, sizes=sizes, verified=verified)
    return Sums(totals, added | merger.merge_others(wanted, totals))


class _Wanted(NamedTuple):
    need: Need
    source: str
    days: Days


@dataclass(frozen=True)
class _Merger:
    """Merges states side by side, and each only once for the same source and days."""

    workspace: Workspace
    database: Database
    counted: CountedShards
    joint: JointNames
    calendar: Calendar
    windows: Windows
    _done: dict[tuple[str, str, Days], Any] = field(default_factory=dict)

    def add_up(self, wanted: list[_Wanted]) -> Merged:
        return self._merge_all(wanted, State, partial(add_up, windows=self.windows))

    def merge_others(self, wanted: list[_Wanted], totals: Totals) -> Merged:
        return self._merge_all(
            wanted, CustomState, lambda state, stored: state.merge(stored, totals)
        )

    def _merge_all(
        self, wanted: list[_Wanted], kind: type[S], merge: Callable[[S, StoredState], Any]
    ) -> Merged:
        """Every state of that kind is in the result, even if it is not wanted for any source."""
        states = {name: state for name, state in STATES.items() if isinstance(state, kind)}
        wanted = [each for each in wanted if each.need.state in states]

        def merge_one(each: _Wanted) -> Any:
            key = each.need.state, each.source, each.days
            if key not in self._done:
                with self.database.another() as database:
                    self._done[key] = merge(states[each.need.state], self._stored(each, database))
            return self._done[key]

        merged: Merged = {name: {} for name in states}
        with ThreadPoolExecutor(self.workspace.budget.workers) as threads:
            for each, result in zip(wanted, threads.map(merge_one, wanted), strict=True):
                merged[each.need.state][each.source] = result
        return merged

    def _stored(self, wanted: _Wanted, database: Database) -> StoredState:
        need, source, days = wanted
        entries, budget = self.counted.entries(days), self.workspace.budget
        scratch = self.workspace.scratch
        return StoredState(need, source, entries, days, self.joint, database, budget, scratch)
