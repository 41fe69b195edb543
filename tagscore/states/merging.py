"""Merges the shards' states into the sums of a run: all that its numbers are derived from."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import Database
from tagscore.states.adding_up import add_up
from tagscore.states.catalog import SHAPES, STATES, TALLIES, TOPIC_COUNTS
from tagscore.states.state import AnyState, CustomState, State
from tagscore.states.stored import CountedShards, Need, StoredState
from tagscore.states.totals import Totals, find_totals

S = TypeVar("S", bound=AnyState)


@dataclass(frozen=True)
class Sums:
    """Every state, merged over all shards."""

    totals: Totals
    _merged: dict[str, dict[str, Any]]  # by state and source

    def rows(self, state: State) -> pl.LazyFrame | None:
        """The state's sums for all of its sources. None if it is off in this run."""
        frames: list[pl.LazyFrame] = list(self.by_source(state).values())
        return pl.concat(frames) if frames else None

    def by_source(self, state: AnyState) -> dict[str, Any]:
        """What its merge gave for each source. Empty if it is off in this run."""
        if state.name not in self._merged:
            raise LookupError(f"The state {state.name} is not listed in states/catalog.py.")
        return self._merged[state.name]


def merge_states(
    workspace: Workspace, config: Config, inputs: Inputs, counted: CountedShards
) -> Sums:
    """Additive states come first, since the other merges use the totals that follow from them."""
    log.info("Adding up")
    with workspace.database() as database:
        merger = _Merger(workspace, database, counted, inputs.days)
        sums = merger.merge_all(State, add_up)
        tallies, shapes, topic_counts = (
            pl.concat(sums[state.name].values()) for state in (TALLIES, SHAPES, TOPIC_COUNTS)
        )
        totals = find_totals(config, inputs, tallies, shapes, topic_counts)
        others = merger.merge_all(CustomState, lambda state, stored: state.merge(stored, totals))
    return Sums(totals, sums | others)


@dataclass(frozen=True)
class _Merger:
    workspace: Workspace
    database: Database
    counted: CountedShards
    days: Days

    def merge_all(
        self, kind: type[S], merge: Callable[[S, StoredState], Any]
    ) -> dict[str, dict[str, Any]]:
        """Every state of that kind, by name and source. They are merged side by side."""
        states = {name: state for name, state in STATES.items() if isinstance(state, kind)}
        needs = [need for need in self.counted.needs if need.state in states]
        wanted = [(need, source) for need in needs for source in need.sources]

        def merge_one(need: Need, source: str) -> Any:
            files = self.counted.files(need, source)
            with self.database.another() as database:
                stored = StoredState(
                    source, files, need.settings, self.days, database, self.workspace
                )
                return merge(states[need.state], stored)

        merged: dict[str, dict[str, Any]] = {name: {} for name in states}
        with ThreadPoolExecutor(self.workspace.budget.workers) as threads:
            results = threads.map(merge_one, *zip(*wanted, strict=True))
            for (need, source), result in zip(wanted, results, strict=True):
                merged[need.state][source] = result
        return merged
