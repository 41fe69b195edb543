"""How any `State` is counted for a shard: as one row per heading and value of its keys.

First come the rows to add up, each with an article, its keys and what it adds to each sum. Polars
then adds them up once for each slice, by the segment that their article has there.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from tagscore.matching.lineup import Lineup
from tagscore.matching.segments import Segments
from tagscore.runtime.budget import release_memory
from tagscore.sql.database import Database
from tagscore.states.count.headings import Headings, finest_segments
from tagscore.states.count.packing import PackedRows
from tagscore.states.state import State
from tagscore.states.store.counted import Settings
from tagscore.states.store.sum_files import write_sums

Adding = Callable[[Segments], Iterator[pl.DataFrame]]  # gives sums by `segment` and keys, in order


def _evaluate(sums: Mapping[str, pl.Expr], table: pl.DataFrame) -> pl.DataFrame:
    """What each row adds to each sum. Unsigned counts are widened, or they would wrap around."""
    read = cs.by_name({name for term in sums.values() for name in term.meta.root_names()})
    return table.cast({read & cs.integer(): pl.Int64}).with_columns(**sums).select(list(sums))


@dataclass(frozen=True)
class SumCounter:
    """Counts one state for one lineup."""

    state: State
    lineup: Lineup
    headings: Headings
    settings: Settings
    database: Database

    def write(self, file: Path) -> None:
        write_sums(self.state, self._stored_rows(), file)

    def _stored_rows(self) -> Iterator[pl.DataFrame]:
        state, are_stored = self.state, self.headings.are_stored(self.state)
        whole, *others = self.headings.of(state)
        slices = [whole, *(each for each in others if len(each.rows.filter(are_stored)))]
        for tables in self._tables():
            add_up = self._choose_adding(self._rows_to_add(tables, slices))
            for segments in slices:
                headings = segments.rows.select(*state.stored_heading, is_stored=are_stored)
                for sums in add_up(segments):
                    rows = headings[sums["segment"]].hstack(sums.drop("segment"))
                    yield rows.filter(rows["is_stored"]).drop("is_stored")

    def _tables(self) -> Iterator[dict[str, pl.DataFrame]]:
        """Those that it reads. The first may come in parts, whose sums a merge adds up."""
        first, *others = self.state.reads
        rows = getattr(self.lineup, first)
        beside = {name: getattr(self.lineup, name) for name in others}
        for part in [rows] if isinstance(rows, pl.DataFrame) else rows:
            yield {first: part} | beside

    def _rows_to_add(self, tables: dict[str, pl.DataFrame], slices: list[Segments]) -> pl.DataFrame:
        state = self.state
        if isinstance(state.sums, Mapping):
            table = tables[state.reads[0]]
            rows = table.select("article", *state.keys).hstack(_evaluate(state.sums, table))
        else:
            rows = self._query(tables, finest_segments(slices, self._weight))
        with_nulls = [name for name in state.sums if rows[name].has_nulls()]
        return rows.with_columns(rows[name].fill_null(strategy="zero") for name in with_nulls)

    def _query(self, tables: dict[str, pl.DataFrame], segments: Segments) -> pl.DataFrame:
        """The rows of its query. Any article of a row's segment has that row's headings."""
        assert self.state.query
        in_segments = {
            name: rows.with_columns(segments.of(rows["article"])) if "article" in rows else rows
            for name, rows in tables.items()
        }
        # Before and after, or what DuckDB and the other libraries have freed adds up in the peak.
        release_memory()
        with self.database.using(**in_segments):
            rows = self.database.read(self.state.query, **self.settings)
        release_memory()
        return rows.with_columns(article=segments.members.gather(rows["segment"]))

    @property
    def _weight(self) -> pl.Series | None:
        """By article, if the state has weighted sums in this run."""
        shard = self.lineup.shard
        return shard.weight if shard.rules.weighted and self.state.weightings else None

    def _choose_adding(self, rows: pl.DataFrame) -> Adding:
        """Small whole numbers are packed and sorted. Fractions need a group-by."""
        keys, sums = list(self.state.keys), list(self.state.sums)
        articles = self.lineup.shard.articles.height
        if self._weight is None and (packed := PackedRows.of(rows, keys, sums, articles)):
            return packed.add_up
        return partial(self._group, rows)

    def _group(self, rows: pl.DataFrame, segments: Segments) -> Iterator[pl.DataFrame]:
        keys, plain = ["segment", *self.state.keys], cs.by_name(*self.state.sums)
        terms = rows.lazy().with_columns(segments.of(rows["article"]))
        terms = terms.cast({plain & (cs.integer() | cs.boolean()): pl.Int64})
        terms = terms.cast({plain & cs.float(): pl.Float64})
        if self._weight is not None:
            weight = pl.col("weight")
            terms = terms.with_columns(weight=self._weight.gather(rows["article"])).with_columns(
                (pl.col(summed).cast(pl.Float64) * weight**power).alias(name)
                for name, (summed, power) in self.state.weighted_sums.items()
            )
        sums = pl.col(self.state.stored_sums(self._weight is not None)).sum()
        yield terms.group_by(keys).agg(sums).sort(keys).collect()
