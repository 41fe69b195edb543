"""How any `State` is counted for a shard: as one row per heading and value of its keys.

A heading is what a stored row has before those keys: a slice value, a day, and perhaps a lot.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.rows import WEIGHT
from tagscore.metrics.jackknife import LOT
from tagscore.runtime.storage import BATCH_ROWS
from tagscore.runtime.workspace import release_memory
from tagscore.shards.hashing import Numbers
from tagscore.shards.kernels import look_up
from tagscore.shards.lineup import Lineup
from tagscore.shards.numbered import NumberedShard
from tagscore.shards.segments import COUNTED, IS_WATCHED, Segments, find_segments
from tagscore.shards.slice_values import SLICE_NUMBER
from tagscore.sql.database import Database
from tagscore.states.row_counts import count_rows
from tagscore.states.state import State
from tagscore.states.stored import Settings
from tagscore.states.sum_files import write_sums

Tables = dict[str, pl.DataFrame]

_IS_COUNTED = pl.col("status") == COUNTED
_NO_SEGMENT = 2**32 - 1


def count(state: State, lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    shard, count_part = lineup.shard, _by_lot if state.serves_metrics else _whole
    queries = (
        _Query(state, shard, shard.segments, tables, settings, database)
        for tables in _in_parts(lineup, state.reads)
    )
    write_sums(state, chain.from_iterable(map(count_part, queries)), file)


def _in_parts(lineup: Lineup, names: tuple[str, ...]) -> Iterator[Tables]:
    """Those tables. The first may come in parts, whose rows a merge adds up like any others."""
    first, *others = names
    rows, beside = getattr(lineup, first), {name: getattr(lineup, name) for name in others}
    for part in [rows] if isinstance(rows, pl.DataFrame) else rows:
        yield {first: part} | beside


def _by_lot(query: "_Query") -> Iterator[pl.DataFrame]:
    """The slice `all` lot by lot, and then any other slices."""
    yield from replace(query, segments=query.shard.lot_segments).unsliced(_IS_COUNTED)

    others = query.shard.slices.counted.filter(pl.col("slice") != ALL)
    if query.state.by_slice and others.height:
        yield from query.by_slice(others.with_columns(pl.lit(None, pl.UInt8).alias(LOT)))


def _whole(query: "_Query") -> Iterator[pl.DataFrame]:
    """For a state without lots."""
    state, shard = query.state, query.shard
    if state.by_slice:
        return query.by_slice(shard.slices.watched if state.by_day else shard.slices.counted)
    if not state.keeps_days:
        return query.unsliced(_IS_COUNTED)
    query = replace(query, segments=shard.daily_segments)
    return query.unsliced(pl.lit(True) if state.every_article else IS_WATCHED)


@dataclass(frozen=True)
class _Query:
    """A state's query on one lineup. Its methods take the segments that count, with headings."""

    state: State
    shard: NumberedShard
    segments: Segments
    tables: Tables
    settings: Settings
    database: Database

    def unsliced(self, is_counted: pl.Expr) -> Iterator[pl.DataFrame]:
        """For the slice `all`, of the segments that meet the condition."""
        number = pl.lit(self.shard.slices.number_of_all, pl.UInt32).alias(SLICE_NUMBER)
        return self.by_heading(self.segments.rows.filter(is_counted).with_columns(number))

    def by_slice(self, segments: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """For segments with a heading in each slice."""
        if len(self.state.reads) > 1 and segments["slice"].n_unique() > 1:
            yield from self.rolled_up(segments)  # a join is too slow to repeat for each slice
        else:
            for in_one_slice in segments.partition_by("slice") or [segments]:
                yield from self.by_heading(in_one_slice)

    def by_heading(self, segments: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """For segments with one heading each. The query takes each heading for a segment."""
        headings, links = self._number_headings(segments)
        if not self._is_weighted:
            return _under(headings, self._sums(self._joined(links, "heading")))
        # Only segments of the same weight can be taken as one.
        links = self._with_weights(links)
        joint = find_segments(links.select("heading", WEIGHT))
        tables = self._joined(links.with_columns(joint=joint.by_article), "joint")
        return _under(headings, self._rolled_sums(tables, joint.rows))

    def rolled_up(self, segments: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """For segments with several headings each. The query's rows are added up under those."""
        headings, links = self._number_headings(segments)
        if self._is_weighted:
            links = self._with_weights(links)
        tables = self._in_segments(self.segments.by_article)
        return _under(headings, self._rolled_sums(tables, links))

    @property
    def _is_weighted(self) -> bool:
        return self.shard.rules.weighted and bool(self.state.weightings)

    def _with_weights(self, links: pl.DataFrame) -> pl.DataFrame:
        return links.with_columns(self.segments.rows[WEIGHT].gather(links["segment"]))

    def _joined(self, links: pl.DataFrame, column: str) -> Tables:
        """The tables, with that column's numbers as the segments of the articles that it links."""
        numbers = np.full(self.segments.rows.height, _NO_SEGMENT, np.uint32)
        numbers[links["segment"].to_numpy()] = links[column].to_numpy()
        return self._in_segments(look_up(numbers, self.segments.by_article))

    def _in_segments(self, by_article: Numbers) -> Tables:
        """The tables, with that `segment` for each article. Those that have none are left out."""
        tables, leaves_out = dict(self.tables), _NO_SEGMENT in by_article
        for name, table in self.tables.items():
            if "article" in table.columns:
                segment = pl.Series("segment", look_up(by_article, table["article"].to_numpy()))
                tables[name] = table.hstack([segment])
                if leaves_out:
                    tables[name] = tables[name].filter(segment != _NO_SEGMENT)
        return tables

    def _sums(self, tables: Tables) -> Iterator[pl.DataFrame]:
        """In order of heading, for tables whose segments are headings."""
        if self.state.query:
            return self._stream("states/by_heading", tables)
        rows = self._count_rows(tables).rename({"segment": "heading"})
        return chain([rows.clear()], rows.iter_slices(BATCH_ROWS))

    def _rolled_sums(self, tables: Tables, links: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """In order of heading, for tables whose segments have these links to headings."""
        outer = "states/roll_up_weighted" if self._is_weighted else "states/roll_up"
        if not self.state.query:
            tables = {"inner_rows": self._count_rows(tables)}
        return self._stream(outer, tables | {"headings": links})

    def _count_rows(self, tables: Tables) -> pl.DataFrame:
        assert isinstance(self.state.sums, Mapping)
        [table] = tables.values()
        return count_rows(table, ["segment", *self.state.keys], self.state.sums)

    def _stream(self, outer: str, tables: Tables) -> Iterator[pl.DataFrame]:
        """The rows of a query that reads `inner_rows`: the state's own query, or else a table."""
        state = self.state
        values = self.settings | {
            "keys": ["heading", *state.keys],
            "sums": list(state.sums),
            "stored_sums": state.stored_sums(self._is_weighted),
        }
        # Before and after, or what DuckDB and the other libraries have freed adds up in the peak.
        release_memory()
        with self.database.using(**tables):
            if state.query:
                yield from self.database.stream_nested(outer, state.query, BATCH_ROWS, **values)
            else:
                yield from self.database.stream(outer, BATCH_ROWS, **values)
        release_memory()

    def _number_headings(self, segments: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The distinct headings in order, and the links to them: segment, heading."""
        columns = self.state.stored_heading
        headings = segments.group_by(columns).agg("segment").sort(columns)
        links = headings["segment"].to_frame().with_row_index("heading").explode("segment")
        return headings[columns], links


def _under(headings: pl.DataFrame, batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """With the headings themselves in place of their numbers."""
    return (headings[rows["heading"]].hstack(rows.drop("heading")) for rows in batches)
