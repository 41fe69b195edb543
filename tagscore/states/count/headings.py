"""A heading is what a stored row has before its state's keys: a slice value, a day, a status and
perhaps a lot. In each slice, the articles that share a heading are a segment."""

from datetime import date
from functools import cached_property

import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import IS_WATCHED, JUDGED
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.segments import Segments, find_segments
from tagscore.matching.slice_values import SLICE_NAME, SLICE_NUMBER, segment_slice
from tagscore.metrics.jackknife import LOT, LOTS
from tagscore.states.state import State

_IS_JUDGED = pl.col("status") == JUDGED


class Headings:
    """Those of one shard. Its states share them, so each slice's are found only once."""

    def __init__(self, shard: LoadedShard) -> None:
        self._shard = shard
        self._is_unfolded = pl.col(DAY) >= max(shard.folds.cuts, default=date.min)
        articles, rules = shard.attributes.with_columns(shard.day), shard.rules
        slices = {
            name: segment_slice(articles, name, attributes, is_limited=name in rules.slices)
            for name, attributes in (rules.watched_slices | rules.slices).items()
        }

        used = [slices[name].rows.filter(_IS_JUDGED) for name in rules.slices]
        used += [slices[name].rows.filter(self._is_monitored) for name in rules.watched_slices]
        whole = pl.DataFrame({"slice": [ALL], "slice_value": [ALL]})
        # One row per value, in text order: slice, slice_value. Its place is its number.
        self.names = pl.concat([whole, *(rows[SLICE_NAME] for rows in used)]).unique()
        self.names = self.names.sort(SLICE_NAME)
        self._slices = {name: self._numbered(slices.pop(name)) for name in list(slices)}

    def of(self, state: State) -> list[Segments]:
        """The segments of each slice that it is counted for, with `all` first."""
        if state.keeps_days:
            whole, others = self._all_by_day, self._shard.rules.watched_slices
        else:
            whole = self._all_by_lot if state.serves_metrics else self._all
            others = self._shard.rules.slices
        return [whole, *(self._slices[name] for name in others if state.by_slice)]

    def are_stored(self, state: State) -> pl.Expr:
        """Whether it stores a segment's rows."""
        if state.whose == "watched":
            return self._is_monitored if state.by_slice else IS_WATCHED
        return _IS_JUDGED if state.whose == "judged" else pl.lit(True)

    @property
    def _is_monitored(self) -> pl.Expr:
        return IS_WATCHED & self._is_unfolded

    @cached_property
    def _all(self) -> Segments:
        return self._whole(self._shard.day)

    @cached_property
    def _all_by_day(self) -> Segments:
        """With no day folded."""
        return self._whole(self._shard.attributes[DAY])

    @cached_property
    def _all_by_lot(self) -> Segments:
        lot = (pl.Series(LOT, self._shard.cluster_hashes) % LOTS).cast(pl.UInt8)
        return self._all.split_by(lot, LOTS)

    def _whole(self, day: pl.Series) -> Segments:
        articles = self._shard.attributes.select(day, "status")
        return self._numbered(segment_slice(articles, ALL, [], is_limited=False))

    def _numbered(self, segments: Segments) -> Segments:
        """With numbers in place of the slice values, and in their order. None has a lot."""
        numbers = self.names.with_row_index(SLICE_NUMBER)
        rows = segments.rows.join(numbers, on=SLICE_NAME, how="left", maintain_order="left")
        rows = rows.select(SLICE_NUMBER, DAY, "status", pl.lit(None, pl.UInt8).alias(LOT))
        return Segments(segments.by_article, rows).sorted_by(SLICE_NUMBER, DAY, "status")


def finest_segments(slices: list[Segments], weight: pl.Series | None) -> Segments:
    """Those whose articles share any weight, and their heading in all of these slices."""
    shared = {str(place): segments.by_article for place, segments in enumerate(slices)}
    return find_segments(pl.DataFrame(shared).with_columns([] if weight is None else [weight]))
