"""A heading is what a stored row has before its state's keys: a slice value, a day, and perhaps a
status or a lot. Each heading is a set of segments."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from tagscore.configs.model import ALL
from tagscore.metrics.jackknife import LOT
from tagscore.shards.numbered import NumberedShard
from tagscore.shards.segments import COUNTED, IS_WATCHED, Segments
from tagscore.shards.slice_values import SLICE_NUMBER
from tagscore.states.state import State

_IS_COUNTED = pl.col("status") == COUNTED


@dataclass(frozen=True)
class Headings:
    rows: pl.DataFrame  # one per heading, in order. Its place is its number.
    links: pl.DataFrame  # heading, segment
    segments: Segments
    overlap: bool  # whether a segment may lie under several of them

    @classmethod
    def of(
        cls, segments: Segments, links: pl.DataFrame, columns: list[str], overlap: bool = False
    ) -> Self:
        """From rows that have a `segment`, and a heading in those columns."""
        rows = links.group_by(columns).agg("segment").sort(columns)
        numbered = rows["segment"].to_frame().with_row_index("heading").explode("segment")
        return cls(rows[columns], numbered, segments, overlap)


class ShardHeadings:
    """Many states have the same headings, so those are found once for a shard."""

    def __init__(self, shard: NumberedShard) -> None:
        self._shard = shard
        self._found: dict[object, list[Headings]] = {}

    def of(self, state: State) -> list[Headings]:
        """The state is counted once for each of these."""
        joins = len(state.reads) > 1
        kind = tuple(state.stored_heading), state.by_slice, state.every_article, joins
        if kind not in self._found:
            self._found[kind] = self._find(state, joins)
        return self._found[kind]

    def _find(self, state: State, joins: bool) -> list[Headings]:
        shard, columns = self._shard, state.stored_heading
        sliced = shard.slices.watched if state.by_day else shard.slices.counted
        if state.serves_metrics:  # the slice `all` goes lot by lot, and any other has no lots
            whole = self._unsliced(shard.lot_segments, _IS_COUNTED, columns)
            others = sliced.filter(pl.col("slice") != ALL)
            if not state.by_slice or others.is_empty():
                return [whole]
            others = others.with_columns(pl.lit(None, pl.UInt8).alias(LOT))
            return [whole, *self._by_slice(others, columns, joins)]
        if state.by_slice:
            return self._by_slice(sliced, columns, joins)
        if not state.keeps_days:
            return [self._unsliced(shard.segments, _IS_COUNTED, columns)]
        is_kept = pl.lit(True) if state.every_article else IS_WATCHED
        return [self._unsliced(shard.daily_segments, is_kept, columns)]

    def _unsliced(self, segments: Segments, is_kept: pl.Expr, columns: list[str]) -> Headings:
        """For the slice `all`, of the segments that meet the condition."""
        number = pl.lit(self._shard.slices.number_of_all, pl.UInt32).alias(SLICE_NUMBER)
        return Headings.of(segments, segments.rows.filter(is_kept).with_columns(number), columns)

    def _by_slice(self, links: pl.DataFrame, columns: list[str], joins: bool) -> list[Headings]:
        """One for each slice. But a join is too slow to repeat, so that gets all in one."""
        segments, slices = self._shard.segments, links.partition_by("slice") or [links]
        if joins and len(slices) > 1:
            return [Headings.of(segments, links, columns, overlap=True)]
        return [Headings.of(segments, in_one_slice, columns) for in_one_slice in slices]
