"""Lays daily sums out as matrices of scopes by days, some thousand scopes at a time."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.days import BASELINE_DAYS, Days, baseline_of
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED
from tagscore.metrics.metric import estimated, fn, fp, squared, tp
from tagscore.metrics.shifts import FEWEST_DAYS, FEWEST_TAGS, Counts, Flags, Places, Scopes, on_days
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import ALL_TAGS, Scope

PLACE = ["slice", "slice_value"]
SCOPE = [*PLACE, "topic"]  # the topic is null for all of them together

_AT_A_TIME = 120_000  # scopes times days
_IS_JUDGED = pl.col("status") == JUDGED
_TAG_SUMS = {
    "tags": tp + fp + pl.col("unverified"),
    "true": tp + fn,
    **{name: estimated(name) * _IS_JUDGED for name in ("tp", "fp", "fn")},
    "squares": (squared("tp") + squared("fp") + squared("fn")) * _IS_JUDGED,
}
_SIZE_SUMS = {
    "watched": pl.col("articles"),
    "judged": pl.col("articles") * _IS_JUDGED,
    "weight": estimated("articles") * _IS_JUDGED,
    "labelled": pl.col("labelled"),
}


def as_keys(scopes: Iterable[Scope]) -> pl.DataFrame:
    return pl.DataFrame(list(scopes), dict.fromkeys(SCOPE, pl.String), orient="row")


def all_topics_of(places: pl.DataFrame) -> list[Scope]:
    """The scope of each of those slice values."""
    return [Scope(name, value, None) for name, value in places[PLACE].rows()]


class DayAxis:
    """The days of the matrices, one after the other."""

    def __init__(self, days: Days) -> None:
        self.first = days.first
        self.days = pl.date_range(days.first, days.last, eager=True).alias(DAY)

    def of(self, day: date) -> int:
        return (day - self.first).days

    def baseline_and(self, day: date) -> list[int]:
        start = self.of(baseline_of(day).first)
        return [*range(start, start + BASELINE_DAYS), self.of(day)]

    def within(self, days: Days) -> Flags:
        return days.include(self.days).to_numpy()

    def number(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """The rows of these days, with their `column`."""
        return rows.join(self.days.to_frame().with_row_index("column").lazy(), on=DAY)

    def add_up(
        self, rows: pl.LazyFrame, keys: pl.DataFrame, on: list[str], sums: Iterable[str]
    ) -> dict[str, Counts]:
        """A matrix for each of the sums, from the rows that match each key in the columns `on`."""
        numbered, width = keys.select(on).with_row_index("scope").lazy(), len(self.days)
        matched = rows.join(numbered, on=on, nulls_equal=True)
        found = matched.select(*sums, place=pl.col("scope") * width + pl.col("column")).collect()
        place, size = found["place"].to_numpy(), keys.height * width
        totals = {name: np.bincount(place, found[name].to_numpy(), size) for name in sums}
        return {name: total.astype(float).reshape(-1, width) for name, total in totals.items()}


class Unusual(NamedTuple):
    """Days that show nothing of what is usual, in the scopes that overlap that one."""

    scope: Scope
    days: Days


def mark_unusual(keys: pl.DataFrame, columns: DayAxis, unusual: list[Unusual]) -> Flags:
    """A row for each key, and a column for each day."""
    marks = np.zeros((keys.height, len(columns.days)), bool)
    if not unusual:
        return marks
    places = keys.select(PLACE).unique(maintain_order=True).with_row_index("place")
    place = keys.join(places, on=PLACE, maintain_order="left")["place"].to_numpy()
    scopes = all_topics_of(places)
    shares_articles = {
        own: np.array([own.overlaps(other) for other in scopes])
        for own in {each.scope._replace(topic=None) for each in unusual}
    }
    for scope, days in unusual:
        overlaps = shares_articles[scope._replace(topic=None)][place]
        if scope.topic is not None:
            overlaps &= (keys["topic"] == scope.topic).fill_null(True).to_numpy()
        marks[overlaps] |= columns.within(days)
    return marks


def latest_days(is_usable: Flags, most: int) -> Places:
    """For each row, its last usable columns in order. -1 fills the places that are left."""
    columns = np.where(is_usable, np.arange(is_usable.shape[1]), -1)
    return np.sort(columns, axis=1)[:, -most:]


def with_enough_days(chosen: Places, plain: Places, has_articles: Flags) -> tuple[Places, Flags]:
    """Each scope's chosen baseline, or the plain one if that has too few days with articles.

    The flags say which scopes then have another than the plain one.
    """
    has_enough = on_days(has_articles.astype(float), chosen).sum(1, keepdims=True) >= FEWEST_DAYS
    columns = np.where(has_enough, chosen, plain)
    return columns, (columns != plain).sum(1) > 0


class DailyCounts:
    """Of one model, from the states `daily_tags` and `daily_sizes`."""

    def __init__(
        self,
        tags: pl.LazyFrame,
        sizes: pl.LazyFrame,
        columns: DayAxis,
        last_judged: date,
        lifespans: pl.DataFrame | None,
        is_masked: bool,
    ) -> None:
        self.columns = columns
        # Under a mask, truth loses what a model stops proposing, so it cannot vouch for news.
        self._truth_shows_news = not is_masked
        self._lifespans = changing_topics(lifespans, Days(columns.first, columns.days[-1]))
        self.sizes = columns.number(sizes).select(*PLACE, "column", **_SIZE_SUMS).collect().lazy()

        by_topic = columns.number(tags).select(*SCOPE, "column", **_TAG_SUMS)
        # A planned start or retirement of a topic is no shift in the sum of all topics.
        lasting = by_topic.join(self._lifespans.lazy(), on="topic", how="anti")
        summed = lasting.group_by(*PLACE, "column").agg(pl.sum(*_TAG_SUMS)).collect()
        self.tags = pl.concat([by_topic, summed.lazy()], how="diagonal")
        self._overall = self.tags.filter(slice=ALL).collect().lazy()

        whole = as_keys([ALL_TAGS])
        self._articles = columns.add_up(self.sizes, whole, PLACE, ["watched"])["watched"][0]
        # A day without any true tag has not had its truth, whatever the config expects.
        true = columns.add_up(self._overall, whole, PLACE, ["true"])["true"][0]
        self._has_truth = (true > 0) & columns.within(Days(last=last_judged))

    def testable_keys(self) -> pl.DataFrame:
        """The scopes with enough tags on some day, or with enough articles to have had them."""
        is_common = pl.max_horizontal("tags", "true") >= FEWEST_TAGS
        common = self.tags.filter(is_common).select(SCOPE)
        places = self.sizes.filter(pl.col("watched") >= FEWEST_TAGS).select(PLACE)
        return pl.concat([common, places], how="diagonal").unique().sort(SCOPE).collect()

    def batches(self, keys: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Scopes]]:
        for batch in keys.iter_slices(1 + _AT_A_TIME // len(self.columns.days)):
            yield batch, self.count(batch)

    def count(self, keys: pl.DataFrame) -> Scopes:
        is_alive = self._is_alive(keys)
        is_judged = is_alive & self._has_truth
        rows = self._overall if (keys["slice"] == ALL).all() else self.tags
        tags = self.columns.add_up(rows, keys, SCOPE, _TAG_SUMS)
        sizes = self.columns.add_up(self.sizes, keys, PLACE, _SIZE_SUMS)
        overall = self.columns.add_up(self._overall, keys, ["topic"], ["tags"])["tags"]

        # Scaled by this, a scope's weighted tags add up to their effective sample size.
        weights = ((tags["tp"] + tags["fp"] + tags["fn"]) * is_judged).sum(1, keepdims=True)
        squares = (tags["squares"] * is_judged).sum(1, keepdims=True)
        worth = is_judged * np.divide(
            weights, squares, out=np.zeros_like(weights), where=squares > 0
        )
        return Scopes(
            is_sliced=(keys["slice"] != ALL).to_numpy(),
            has_topic=keys["topic"].is_not_null().to_numpy(),
            watched=sizes["watched"] * is_alive,
            tags=tags["tags"],
            overall_rate=overall / self._articles.clip(1),
            judged=sizes["judged"] * is_judged,
            labelled=sizes["labelled"],
            true=tags["true"] * is_judged if self._truth_shows_news else None,
            weight=sizes["weight"] * worth,
            tp=tags["tp"] * worth,
            fp=tags["fp"] * worth,
            fn=tags["fn"] * worth,
        )

    def series(self, scopes: Scopes, row: int, measure: Measure) -> Series:
        hits, trials, articles = scopes.tags[row], scopes.watched[row], scopes.watched[row]
        if measure.is_share:
            errors = scopes.fn if measure == Measure.RECALL else scopes.fp
            hits, trials, articles = (
                scopes.tp[row],
                scopes.tp[row] + errors[row],
                scopes.judged[row],
            )
        counts = np.array([hits, trials, articles, scopes.labelled[row]])  # lets the batch go
        return Series(measure, self.columns.first, *counts)

    def _is_alive(self, keys: pl.DataFrame) -> Flags:
        """Whether each scope's topic exists on each day."""
        lifespans = keys.join(self._lifespans, on="topic", how="left", maintain_order="left")
        since = lifespans["since"].fill_null(date.min).to_numpy()[:, None]
        until = lifespans["until"].fill_null(date.max).to_numpy()[:, None]
        days = self.columns.days.to_numpy()
        is_alive: Flags = (since <= days) & (days <= until)
        return is_alive


def changing_topics(lifespans: pl.DataFrame | None, days: Days) -> pl.DataFrame:
    """The lifespans that do not cover all of those days."""
    if lifespans is None:
        return pl.DataFrame(schema={"topic": pl.String, "since": pl.Date, "until": pl.Date})
    return lifespans.filter((pl.col("since") > days.first) | (pl.col("until") < days.last))
