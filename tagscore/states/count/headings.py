"""A heading is what a stored row has before its state's keys: a slice value, a day, and perhaps a
status or a lot. Each heading is a set of segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl

from tagscore.configs.model import ALL
from tagscore.matching.articles import IS_WATCHED, JUDGED
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.segments import Segments
from tagscore.matching.slice_values import SLICE_NUMBER
from tagscore.metrics.jackknife import LOT
from tagscore.states.state import State

_IS_JUDGED = pl.col("status") == JUDGED


@dataclass(frozen=True)
class Headings:
    rows: pl.DataFrame  # one per heading, in order. Its place is its number.
    links: pl.DataFrame  # heading, segment
    segments: Segments
    overlap: bool  # whether a segment may lie under several of them

    @classmethod
    def of(
        cls, segments: Segments, links: pl.DataFrame, columns: Sequence[str], overlap: bool = False
    ) -> Self:
        """From rows that have a `segment`, and a heading in those columns."""
        rows = links.group_by(columns).agg("segment").sort(columns)
        numbered = rows["segment"].to_frame().with_row_index("heading").explode("segment")
        return cls(rows.drop("segment"), numbered, segments, overlap)


class _Kind(NamedTuple):
    """All of a state that its headings depend on."""

    columns: tuple[str, ...]
    by_lot: bool
    by_slice: bool
    by_day: bool
    every_article: bool
    joins: bool


class ShardHeadings:
    """Many states have the same headings, so those are found once for a shard."""

    def __init__(self, shard: LoadedShard) -> None:
        self._shard = shard
        self._found: dict[_Kind, list[Headings]] = {}

    def for_state(self, state: State) -> list[Headings]:
        """It is counted once for each of these."""
        kind = _Kind(
            columns=tuple(state.stored_heading),
            by_lot=state.serves_metrics,
            by_slice=state.by_slice,
            by_day=state.by_day,
            every_article=state.every_article,
            joins=len(state.reads) > 1,
        )
        if kind not in self._found:
            self._found[kind] = self._find(kind)
        return self._found[kind]

    def _find(self, kind: _Kind) -> list[Headings]:
        shard = self._shard
        sliced = shard.slices.watched if kind.by_day else shard.slices.counted
        if kind.by_lot:  # the slice `all` goes lot by lot, and any other has no lots
            whole = self._unsliced(shard.lot_segments, _IS_JUDGED, kind)
            others = sliced.filter(pl.col("slice") != ALL)
            if not kind.by_slice or others.is_empty():
                return [whole]
            others = others.with_columns(pl.lit(None, pl.UInt8).alias(LOT))
            return [whole, *self._by_slice(others, kind)]
        if kind.by_slice:
            return self._by_slice(sliced, kind)
        if kind.every_article:
            return [self._unsliced(shard.daily_segments, pl.lit(True), kind)]
        if kind.by_day:
            return [self._unsliced(shard.daily_segments, IS_WATCHED, kind)]
        return [self._unsliced(shard.segments, _IS_JUDGED, kind)]

    def _unsliced(self, segments: Segments, is_kept: pl.Expr, kind: _Kind) -> Headings:
        """For the slice `all`, of the segments that meet the condition."""
        number = pl.lit(self._shard.slices.number_of_all, pl.UInt32).alias(SLICE_NUMBER)
        links = segments.rows.filter(is_kept).with_columns(number)
        return Headings.of(segments, links, kind.columns)

    def _by_slice(self, links: pl.DataFrame, kind: _Kind) -> list[Headings]:
        """One for each slice. But a join is too slow to repeat, so that gets all in one."""
        segments, slices = self._shard.segments, links.partition_by("slice") or [links]
        if kind.joins and len(slices) > 1:
            return [Headings.of(segments, links, kind.columns, overlap=True)]
        return [Headings.of(segments, in_one_slice, kind.columns) for in_one_slice in slices]
