"""Lays one model's daily sums out as matrices of cells by days, some thousand cells at a time."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.days import BASELINE_DAYS, baseline_of
from tagscore.inputs.rows import DAY
from tagscore.metrics.metric import estimated, fn, fp, squared, tp
from tagscore.metrics.shifts import FEWEST_TAGS, Cells, Counts
from tagscore.shards.segments import COUNTED

PLACE = ["slice", "slice_value"]
CELL = [*PLACE, "topic"]  # the topic is null for all of them together

_AT_A_TIME = 4_000  # cells
_COLUMNS = BASELINE_DAYS + 1
_IS_JUDGED = pl.col("status") == COUNTED
_TAG_SUMS = {
    "tags": tp + fp,
    "true": tp + fn,
    **{name: estimated(name) * _IS_JUDGED for name in ("tp", "fp", "fn")},
    "squares": (squared("tp") + squared("fp") + squared("fn")) * _IS_JUDGED,
}
_SIZE_SUMS = {
    "watched": pl.col("articles"),
    "judged": pl.col("articles") * _IS_JUDGED,
    "weight": estimated("articles") * _IS_JUDGED,
}


class DailyCounts:
    """Of one day and its baseline, from the states `daily_tags` and `daily_sizes`."""

    def __init__(
        self,
        tags: pl.LazyFrame,
        sizes: pl.LazyFrame,
        day: date,
        last_judged: date,
        lifespans: pl.DataFrame | None,
    ) -> None:
        baseline = baseline_of(day)
        self._days = pl.date_range(baseline.first, baseline.last, eager=True).append(
            pl.Series([day])
        )
        self._lifespans = self._changing_topics(lifespans)
        self._sizes = (
            self._in_columns(sizes).select(*PLACE, "column", **_SIZE_SUMS).collect().lazy()
        )

        by_topic = self._in_columns(tags).select(*CELL, "column", **_TAG_SUMS)
        # A planned start or retirement of a topic is no shift in the sum of all topics.
        lasting = by_topic.join(self._lifespans.lazy(), on="topic", how="anti")
        summed = lasting.group_by(*PLACE, "column").agg(pl.sum(*_TAG_SUMS)).collect()
        self._tags = pl.concat([by_topic, summed.lazy()], how="diagonal")
        self._overall = self._tags.filter(slice=ALL).collect().lazy()

        whole = pl.DataFrame([(ALL, ALL, None)], dict.fromkeys(CELL, pl.String), orient="row")
        self._articles = _add_up(self._sizes, whole, PLACE, ["watched"])["watched"][0]
        # A day without any true tag has not had its truth, whatever the config expects.
        true = _add_up(self._overall, whole, PLACE, ["true"])["true"][0]
        self._has_truth = (true > 0) & (self._days <= last_judged).to_numpy()

    def batches(self) -> Iterator[tuple[pl.DataFrame, Cells]]:
        """The cells that have enough tags to be tested: their keys, and their counts."""
        is_common = pl.max_horizontal("tags", "true") >= FEWEST_TAGS
        common = self._tags.filter(is_common).select(CELL).unique().sort(CELL).collect()
        for keys in common.iter_slices(_AT_A_TIME):
            yield keys, self._count(keys)

    def _count(self, keys: pl.DataFrame) -> Cells:
        is_alive = self._is_alive(keys)
        is_judged = is_alive & self._has_truth
        tags = _add_up(self._tags, keys, CELL, list(_TAG_SUMS))
        sizes = _add_up(self._sizes, keys, PLACE, list(_SIZE_SUMS))
        overall = _add_up(self._overall, keys, ["topic"], ["tags"])["tags"]

        # Scaled by this, a cell's weighted tags add up to their effective sample size.
        weights = ((tags["tp"] + tags["fp"] + tags["fn"]) * is_judged).sum(1, keepdims=True)
        squares = (tags["squares"] * is_judged).sum(1, keepdims=True)
        worth = is_judged * np.divide(
            weights, squares, out=np.zeros_like(weights), where=squares > 0
        )
        return Cells(
            is_sliced=(keys["slice"] != ALL).to_numpy(),
            has_topic=keys["topic"].is_not_null().to_numpy(),
            watched=sizes["watched"] * is_alive,
            tags=tags["tags"],
            overall_rate=overall / self._articles.clip(1),
            judged=sizes["judged"] * is_judged,
            true=tags["true"] * is_judged,
            weight=sizes["weight"] * worth,
            tp=tags["tp"] * worth,
            fp=tags["fp"] * worth,
            fn=tags["fn"] * worth,
        )

    def _in_columns(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.join(self._days.to_frame(DAY).with_row_index("column").lazy(), on=DAY)

    def _changing_topics(self, lifespans: pl.DataFrame | None) -> pl.DataFrame:
        """The lifespans that do not cover all of these days."""
        if lifespans is None:
            return pl.DataFrame(schema={"topic": pl.String, "since": pl.Date, "until": pl.Date})
        return lifespans.filter(
            (pl.col("since") > self._days[0]) | (pl.col("until") < self._days[-1])
        )

    def _is_alive(self, keys: pl.DataFrame) -> Counts:
        """Whether each cell's topic exists on each day."""
        lifespans = keys.join(self._lifespans, on="topic", how="left", maintain_order="left")
        since, until = pl.col("since").fill_null(date.min), pl.col("until").fill_null(date.max)
        by_day = {str(day): pl.lit(day).is_between(since, until) for day in self._days}
        return lifespans.select(**by_day).to_numpy()


def _add_up(
    rows: pl.LazyFrame, keys: pl.DataFrame, on: list[str], sums: list[str]
) -> dict[str, Counts]:
    """A matrix for each of the sums, from the rows that match each key in the columns `on`."""
    numbered = keys.select(on).with_row_index("cell").lazy()
    matched = rows.join(numbered, on=on, nulls_equal=True)
    found = matched.select(*sums, place=pl.col("cell") * _COLUMNS + pl.col("column")).collect()
    place, size = found["place"].to_numpy(), keys.height * _COLUMNS
    return {
        name: np.bincount(place, found[name].to_numpy(), size).astype(float).reshape(-1, _COLUMNS)
        for name in sums
    }
