"""Tests every cell of every model, and keeps the changes that chance hardly explains."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.metrics import shifts
from tagscore.metrics.shifts import Cells, Change
from tagscore.results.shifts.cells import DailyCounts
from tagscore.results.table import derived_from
from tagscore.states.catalog import DAILY_SIZES, DAILY_TAGS


class Signal(NamedTuple):
    name: str
    test: Callable[[Cells], Change]
    needs_truth: bool
    sides: int  # 1 if only a fall counts


SIGNALS = [
    Signal("recall", shifts.recall, needs_truth=True, sides=1),
    Signal("precision", shifts.precision, needs_truth=True, sides=1),
    Signal("tagging", shifts.tagging, needs_truth=False, sides=2),
]


@dataclass(frozen=True)
class Shift:
    model: str
    day: date
    slice: str
    slice_value: str
    topic: str | None
    signal: str
    value: float
    usual: float
    articles: int
    strength: float
    deviance: float
    trials: float  # what the value is a share of: true tags, predicted tags or articles
    has_true_tags: bool  # on that day, in that cell

    @property
    def moved(self) -> float:
        """About how many tags more than usual were given. Negative if fewer were."""
        change = (self.value - self.usual) * self.trials
        return -change / self.usual if self.signal == "precision" else change


@derived_from(Config, Inputs, DAILY_TAGS, DAILY_SIZES)
def found_shifts(
    config: Config, inputs: Inputs, tags: pl.LazyFrame, sizes: pl.LazyFrame
) -> list[Shift]:
    """The more tests a night makes, over all of its models, the stronger a shift must be."""
    last_judged = inputs.calendar.judged.last
    tests = 0
    candidates: list[Shift] = []
    for model in config.predictions:
        sums = tags.filter(model=model), sizes.filter(model=model)
        for day, signals in signals_by_day(config, inputs, model).items():
            for keys, cells in DailyCounts(*sums, day, last_judged, inputs.lifespans).batches():
                for signal in signals:
                    change = signal.test(cells)
                    tests += signal.sides * int(change.is_tested.sum())
                    # What is too weak already is dropped at once, to save memory.
                    change = change.only(change.strength >= shifts.least_strength(tests))
                    candidates += _list_shifts(model, day, signal, keys, cells, change)
    return [shift for shift in candidates if shift.strength >= shifts.least_strength(tests)]


def signals_by_day(config: Config, inputs: Inputs, model: str) -> dict[date, list[Signal]]:
    """The last judged and the last watched day, as far as they lie in the model's period."""
    calendar = inputs.calendar
    by_day: dict[date, list[Signal]] = {}
    for signal in SIGNALS:
        day = calendar.judged.last if signal.needs_truth else calendar.watched.last
        if day in calendar.watched_for(model) and (config.truth or not signal.needs_truth):
            by_day.setdefault(day, []).append(signal)
    return by_day


def _list_shifts(
    model: str, day: date, signal: Signal, keys: pl.DataFrame, cells: Cells, change: Change
) -> Iterator[Shift]:
    articles = cells.judged if signal.needs_truth else cells.watched
    for cell in np.flatnonzero(change.strength).tolist():
        yield Shift(
            model=model,
            day=day,
            **keys.row(cell, named=True),
            signal=signal.name,
            value=float(change.value[cell]),
            usual=float(change.usual[cell]),
            articles=int(articles[cell, -1]),
            strength=float(change.strength[cell]),
            deviance=float(change.deviance[cell]),
            trials=float(change.exposure[cell]),
            has_true_tags=bool(cells.true[cell, -1]),
        )
