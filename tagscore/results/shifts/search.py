"""Tests each scope of each model, and keeps the changes that chance and the mix do not explain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.days import Calendar, baseline_of
from tagscore.metrics import shifts
from tagscore.metrics.shifts import FEWEST_DAYS, FEWEST_TAGS, Change, Flags, Scopes
from tagscore.results.shifts import mix
from tagscore.results.shifts.scopes import (
    DailyCounts,
    Unusual,
    as_keys,
    latest_days,
    mark_unusual,
    with_enough_days,
)
from tagscore.results.shifts.series import Measure
from tagscore.results.shifts.shift import ALL_TAGS, Scope, Shift, Signal

_MOST_OF_OTHERS = 0.5  # a new slice value may well be harder, so it must fall below this share


class Test(NamedTuple):
    signal: Signal
    measure: Measure
    run: Callable[[Scopes], Change]
    sides: int  # 1 if only a fall counts


TESTS = [
    Test(Signal.RECALL, Measure.RECALL, shifts.recall, sides=1),
    Test(Signal.PRECISION, Measure.PRECISION, shifts.precision, sides=1),
    Test(Signal.TAGGING, Measure.TAGS, shifts.tagging, sides=2),
]


def last_day_of(measure: Measure, calendar: Calendar) -> date:
    return calendar.judged.last if measure.needs_truth else calendar.watched.last


@dataclass(frozen=True)
class _Batch:
    """Some scopes of a model, on all of its days."""

    keys: pl.DataFrame
    scopes: Scopes
    is_unusual: Flags


@dataclass(frozen=True)
class Search:
    """In one model's scopes."""

    model: str
    counts: DailyCounts
    unusual: list[Unusual]

    def batches(self, keys: pl.DataFrame) -> Iterator[_Batch]:
        for some, scopes in self.counts.batches(keys):
            yield _Batch(some, scopes, mark_unusual(some, self.counts.columns, self.unusual))

    def against_baseline(self, batch: _Batch, day: date) -> tuple[Scopes, Flags]:
        """That day beside its baseline, which reaches back past the days of any incident.

        The flags say for each scope whether it did.
        """
        *plain, today = self.counts.columns.baseline_and(day)
        scopes, baseline = batch.scopes, np.array([plain])
        skips = np.zeros(batch.keys.height, bool)
        if self.unusual:
            usual_days = latest_days(~batch.is_unusual[:, : plain[-1] + 1], len(plain))
            articles = scopes.judged if scopes.judged[:, today].any() else scopes.watched
            baseline, skips = with_enough_days(usual_days, baseline, articles > 0)
        return scopes.on_days(np.pad(baseline, [(0, 0), (0, 1)], constant_values=today)), skips

    def list_shifts(
        self, batch: _Batch, test: Test, day: date, change: Change, skips: Flags
    ) -> Iterator[Shift]:
        for row in np.flatnonzero(change.strength).tolist():
            yield Shift(
                self.model,
                Scope(*batch.keys.row(row)),
                test.signal,
                day,
                value=float(change.value[row]),
                usual=float(change.usual[row]),
                strength=float(change.strength[row]),
                deviance=float(change.deviance[row]),
                series=self.counts.series(batch.scopes, row, test.measure),
                skips_incidents=bool(skips[row]),
            )


def find_shifts(searches: list[Search], calendar: Calendar) -> list[Shift]:
    """Of all tested days. The more tests a day has, in all models, the stronger a shift must be."""
    tests: Counter[int] = Counter()  # by how many days they lie before the last
    candidates: dict[tuple[str, Test, int], list[Shift]] = defaultdict(list)
    for search in searches:
        [whole] = search.batches(as_keys([ALL_TAGS]))
        for batch in search.batches(search.counts.testable_keys()):
            for day, of_day in _tests_by_day(calendar, search.model).items():
                scopes, skips = search.against_baseline(batch, day)
                scopes, is_new = _lend_baseline(scopes, search.against_baseline(whole, day)[0])
                for test, age in of_day:
                    change = test.run(scopes)
                    tests[age] += test.sides * int(change.is_tested.sum())
                    # What is too weak already is dropped at once, to save memory.
                    is_strong = change.strength >= shifts.least_strength(tests[age])
                    is_far_below = change.value < _MOST_OF_OTHERS * change.usual
                    change = change.only(is_strong & (is_far_below | ~is_new))
                    found = search.list_shifts(batch, test, day, change, skips)
                    candidates[search.model, test, age] += filter(_is_a_change, found)

    by_model = {search.model: search for search in searches}
    kept: list[Shift] = []
    for (model, test, age), found_shifts in candidates.items():
        least = shifts.least_strength(tests[age])
        if strong := [shift for shift in found_shifts if shift.strength >= least]:
            strong += _shared_by_all(by_model[model], test, strong)
            kept += _beyond_the_mix(by_model[model].counts, strong, least)
    return kept


def _tests_by_day(calendar: Calendar, model: str) -> dict[date, list[tuple[Test, int]]]:
    by_day = defaultdict(list)
    for test in TESTS:
        for age in range(calendar.tested_days):
            day = last_day_of(test.measure, calendar) - timedelta(days=age)
            if day in calendar.watched_for(model):
                by_day[day].append((test, age))
    return by_day


def _lend_baseline(scopes: Scopes, whole: Scopes) -> tuple[Scopes, Flags]:
    """A slice value without a history gets that of all articles. The flags say which did."""
    has_history = (scopes.watched[:, :-1] > 0).sum(1) >= FEWEST_DAYS
    is_new = scopes.is_sliced & ~scopes.has_topic & ~has_history
    return scopes.with_baseline_of(whole, is_new), is_new


def _is_a_change(shift: Shift) -> bool:
    """It is none if a rare slice value has always been that far below the other articles."""
    before = shift.series.within(baseline_of(shift.day))
    is_rare = len(before.days) < FEWEST_DAYS and before.size >= FEWEST_TAGS
    return not (
        is_rare and shift.scope.topic is None and before.value < _MOST_OF_OTHERS * shift.usual
    )


def _shared_by_all(search: Search, test: Test, found: list[Shift]) -> Iterator[Shift]:
    """Shifts of all articles that fit better than those of a slice value, however slight they are.

    Of a loss that all share, chance makes the part of some slice value large enough to count.
    """
    best: dict[str | None, Shift] = {}  # by topic
    for shift in sorted(found, key=lambda shift: shift.deviance):
        best[shift.scope.topic] = shift
    for shift in found:
        may_be_news = test.measure == Measure.TAGS and shift.scope.topic is not None
        if shift.scope.slice == ALL or may_be_news:
            best.pop(shift.scope.topic, None)

    day = found[0].day
    for batch in search.batches(as_keys(Scope(ALL, ALL, topic) for topic in best)):
        scopes, skips = search.against_baseline(batch, day)
        parts = [best[topic] for topic in batch.keys["topic"]]
        change = replace(test.run(scopes), strength=np.array([part.strength for part in parts]))
        fits_better = change.deviance > [part.deviance for part in parts]
        is_alike = change.rose == [part.value > part.usual for part in parts]
        change = change.only(change.is_tested & fits_better & is_alike)
        yield from search.list_shifts(batch, test, day, change, skips)


def _beyond_the_mix(counts: DailyCounts, found: list[Shift], least: float) -> Iterable[Shift]:
    """Of one measure and day. Each keeps only the strength that the mix does not explain."""
    topics = {shift.scope.topic for shift in found}
    by_topic = mix.factors_of_day(counts, topics, found[0].measure, found[0].day)
    for shift in found:
        factors = mix.plausible_factors(by_topic.get(shift.scope.topic, {}), shift.scope)
        left = mix.unexplained(shift.value, shift.usual, factors)
        is_large = left * abs(shift.value - shift.usual) >= shifts.LEAST_CHANGE * shift.usual
        if left == 1 or (is_large and left * shift.strength >= least):
            strength, deviance = left * shift.strength, left**2 * shift.deviance
            yield replace(shift, strength=strength, deviance=deviance, unexplained=left)
