"""How any `State` is counted for a shard: as one row per heading and value of its keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from tagscore.inputs.rows import WEIGHT
from tagscore.matching.lineup import Lineup
from tagscore.matching.segments import Segments, find_segments
from tagscore.runtime.budget import release_memory
from tagscore.runtime.series import look_up
from tagscore.runtime.storage import BATCH_ROWS
from tagscore.shards.hashing import Numbers
from tagscore.sql.database import Database
from tagscore.states.count.headings import Headings
from tagscore.states.count.packing import RowCounter, Segmenting
from tagscore.states.state import State
from tagscore.states.store.counted import Settings
from tagscore.states.store.sum_files import write_sums

Tables = dict[str, pl.DataFrame]


def count(
    state: State,
    lineup: Lineup,
    headings: list[Headings],
    settings: Settings,
    database: Database,
    file: Path,
) -> None:
    is_weighted = lineup.shard.rules.weighted and bool(state.weightings)
    queries = (
        _Query(state, tables, is_weighted, settings, database)
        for tables in _in_parts(lineup, state.reads)
    )
    batches = (rows for query in queries for each in headings for rows in query.under(each))
    write_sums(state, batches, file)


def _in_parts(lineup: Lineup, names: tuple[str, ...]) -> Iterator[Tables]:
    """Those tables. The first may come in parts, whose rows a merge adds up like any others."""
    first, *others = names
    rows, beside = getattr(lineup, first), {name: getattr(lineup, name) for name in others}
    for part in [rows] if isinstance(rows, pl.DataFrame) else rows:
        yield {first: part} | beside


@dataclass(frozen=True)
class _Query:
    """A state's query on the tables of one lineup."""

    state: State
    tables: Tables
    is_weighted: bool
    settings: Settings
    database: Database

    def under(self, headings: Headings) -> Iterator[pl.DataFrame]:
        """Its sums in order of heading, in one batch or more."""
        for rows in self._by_number(headings):
            yield headings.rows[rows["heading"]].hstack(rows.drop("heading"))

    def _by_number(self, headings: Headings) -> Iterator[pl.DataFrame]:
        """The fewer segments a query has, the quicker it is. So some are taken as one."""
        segments, links = headings.segments, headings.links
        if self.is_weighted:
            links = links.with_columns(segments.rows[WEIGHT].gather(links["segment"]))
        if headings.overlap:
            return self._rolled_sums(Segmenting(segments.by_article, segments.rows.height), links)
        if not self.is_weighted:
            return self._sums(_renumbered(segments, links["segment"], links["heading"].to_numpy()))
        joint = find_segments(links.select("heading", WEIGHT))
        by_heading_and_weight = _renumbered(segments, links["segment"], joint.by_article)
        return self._rolled_sums(by_heading_and_weight, joint.rows)

    def _sums(self, by_heading: Segmenting) -> Iterator[pl.DataFrame]:
        """From one segment for each heading."""
        if self.state.query:
            return self._stream("states/by_heading", self._in_segments(by_heading))
        return (rows.rename({"segment": "heading"}) for rows in self._counter.count(by_heading))

    def _rolled_sums(self, segmenting: Segmenting, links: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """From any segments, and their links to headings."""
        if self.state.query:
            tables = self._in_segments(segmenting)
        else:
            tables = {"inner_rows": pl.concat(self._counter.count(segmenting))}
        outer = "states/roll_up_weighted" if self.is_weighted else "states/roll_up"
        return self._stream(outer, tables | {"headings": links})

    @cached_property
    def _counter(self) -> RowCounter:
        """For a state that has no query."""
        assert isinstance(self.state.sums, Mapping)
        [table] = self.tables.values()
        return RowCounter(table, list(self.state.keys), self.state.sums)

    def _in_segments(self, segmenting: Segmenting) -> Tables:
        """The tables, with a `segment` for each article. Those that have none are left out."""
        by_article, no_segment = segmenting
        tables, leaves_out = dict(self.tables), no_segment in by_article
        for name, table in self.tables.items():
            if "article" in table.columns:
                segment = pl.Series("segment", look_up(by_article, table["article"].to_numpy()))
                tables[name] = table.hstack([segment])
                if leaves_out:
                    tables[name] = tables[name].filter(segment != no_segment)
        return tables

    def _stream(self, outer: str, tables: Tables) -> Iterator[pl.DataFrame]:
        """The rows of a query that reads `inner_rows`: the state's own query, or else a table."""
        state = self.state
        values = self.settings | {
            "keys": ["heading", *state.keys],
            "sums": list(state.sums),
            "stored_sums": state.stored_sums(self.is_weighted),
        }
        # Before and after, or what DuckDB and the other libraries have freed adds up in the peak.
        release_memory()
        with self.database.using(**tables):
            if state.query:
                yield from self.database.stream_nested(outer, state.query, BATCH_ROWS, **values)
            else:
                yield from self.database.stream(outer, BATCH_ROWS, **values)
        release_memory()


def _renumbered(segments: Segments, old: pl.Series, new: Numbers) -> Segmenting:
    """Each of the old segments gets a new number. Any other is left out."""
    no_segment = int(new.max(initial=0)) + 1
    numbers = np.full(segments.rows.height, no_segment, np.uint32)
    numbers[old.to_numpy()] = new
    return Segmenting(look_up(numbers, segments.by_article), no_segment)
