"""Merges the shards' states into the sums of a run: all that its numbers are derived from."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace
from tagscore.states.additive import add_up
from tagscore.states.catalog import SHAPES, STATES, TALLIES, TOPIC_COUNTS
from tagscore.states.state import AnyState, CustomState, State
from tagscore.states.stored import CountedShards, StoredState
from tagscore.states.totals import Totals, find_totals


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
    merged: dict[str, dict[str, Any]] = {name: {} for name in STATES}
    with workspace.database() as database:
        stored = {
            (need.state, source): StoredState(
                source, counted.files(need, source), need.settings, inputs.days, database, workspace
            )
            for need in counted.needs
            for source in need.sources
        }
        for name, source in stored:
            if isinstance(state := STATES[name], State):
                merged[name][source] = add_up(state, stored[name, source])
        tallies, shapes, topic_counts = (
            pl.concat(merged[state.name].values()) for state in (TALLIES, SHAPES, TOPIC_COUNTS)
        )
        totals = find_totals(config, inputs, tallies, shapes, topic_counts)
        for name, source in stored:
            if isinstance(state := STATES[name], CustomState):
                merged[name][source] = state.merge(stored[name, source], totals)
    return Sums(totals, merged)
