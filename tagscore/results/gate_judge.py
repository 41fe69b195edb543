"""Judges one gate, for each model and slice value that it is about."""

from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import median
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, RECENT, Config, Gate
from tagscore.inputs.days import Calendar, Days
from tagscore.results.gate_metrics import Readings, directions, read_metric
from tagscore.results.history import PastRun
from tagscore.results.scoring import Scored
from tagscore.results.verdicts import Drop, Reading, Status, judge


class Check(NamedTuple):
    """How a gate came out for one model and slice value."""

    model: str
    slice_value: str | None
    value: float | None
    bound: float | None
    status: Status
    message: str


class GateJudge:
    def __init__(
        self, gate: Gate, config: Config, calendar: Calendar, scored: Scored, earlier: list[PastRun]
    ) -> None:
        self._gate = gate
        self._config = config
        self._calendar = calendar
        self._scored = scored
        self._rival = config.rival(gate)
        self._higher_is_better = bool(directions(gate, config)[gate.metric])
        self._earlier = earlier
        self._readings: dict[Scored, Readings] = {}
        self._past_readings: dict[str, Readings] = {}  # by run, read as far back as needed

    def checks(self) -> list[Check]:
        """Where a period leaves no articles, a gate is not judged. If everywhere, it fails."""
        places = [(model, value) for model in self._models() for value in self._slice_values()]
        can_judge = any(
            not self._is_outside_a_period(model, slice_value, self._rival)
            for model, slice_value in places
            if model != self._rival
        )
        outside = Status.NOT_JUDGED if can_judge else Status.FAILED
        return [self._check(model, slice_value, outside) for model, slice_value in places]

    def _check(self, model: str, slice_value: str | None, outside: Status) -> Check:
        """`max_drop` goes by the articles that two models share, and a bound by the model's own."""
        gate = self._gate
        if self._rival is None or self._scored.shared_by(model, self._rival) is self._scored:
            return self._hold(gate, model, slice_value, None, outside)
        if gate.min is not None or gate.max is not None:
            bounds = gate.model_copy(update={"max_drop": None})
            check = self._hold(bounds, model, slice_value, None, outside)
            if check.status == Status.FAILED:
                return check
        drop = gate.model_copy(update={"min": None, "max": None})
        return self._hold(drop, model, slice_value, self._rival, outside)

    def _hold(
        self, gate: Gate, model: str, slice_value: str | None, other: str | None, outside: Status
    ) -> Check:
        """On the articles that the model shares with `other`, or else on all of its own."""
        readings = self._read(self._scored.shared_by(model, other))
        reading = readings.get((model, slice_value), Reading())
        drop = None if gate.max_drop is None else self._drop(readings, model, slice_value)
        status, bound, words = judge(gate, reading, drop)
        if self._is_outside_a_period(model, slice_value, other):
            status, words = outside, "cannot be judged: a model's period leaves it no articles"
        message = f"{self._subject(model, slice_value, other)} {words}."
        return Check(model, slice_value, reading.value, bound, status, message)

    def _is_outside_a_period(self, model: str, slice_value: str | None, other: str | None) -> bool:
        """Whether the two share no article there, and a period is the cause."""
        days = self._calendar.judged_for(model, other or model)
        if days == self._calendar.judged:
            return False
        if self._gate.slice == RECENT and slice_value:
            return (days & Days(self._calendar.windows[slice_value])).is_empty
        shared = self._sizes(self._scored.shared_by(model, other)).filter(model=model)
        anywhere = self._sizes(self._scored)
        return slice_value in anywhere["slice_value"] and slice_value not in shared["slice_value"]

    def _sizes(self, scored: Scored) -> pl.DataFrame:
        return scored.sums.totals.sizes.filter(slice=self._gate.slice)

    def _read(self, scored: Scored) -> Readings:
        def scan(table: str) -> pl.LazyFrame:
            return scored.metrics.lazy() if table == "metrics" else scored.topics

        if scored not in self._readings:
            self._readings[scored] = read_metric(self._gate, self._config, scan)
        return self._readings[scored]

    def _models(self) -> list[str]:
        """The one that the gate names; else all but those that have articles and lack its metric.

        If that leaves none, it is all of them, and they fail.
        """
        gate = self._gate
        if gate.model:
            return [gate.model]
        models = list(self._config.predictions)
        if self._rival and gate.min is None and gate.max is None:
            models.remove(self._rival)
        have_the_metric = {model for model, _ in self._read(self._scored)}
        lack_it = set(self._sizes(self._scored)["model"]) - have_the_metric
        return [model for model in models if model not in lack_it] or models

    def _slice_values(self) -> list[str | None]:
        """A slice without any value gets one row, with a null value, which fails."""
        gate = self._gate
        if gate.slice_value is not None:
            return [gate.slice_value]
        if gate.slice == ALL:
            return [ALL]
        if gate.slice == RECENT and self._calendar.windows:
            return list(self._calendar.windows)
        present = {slice_value for _, slice_value in self._read(self._scored)}
        return sorted(present, key=str) or [None]

    def _drop(self, readings: Readings, model: str, slice_value: str | None) -> Drop | None:
        if model == self._rival:
            return None
        if self._rival:
            values = list(self._usable([readings], self._rival, slice_value))
        else:
            usable = self._usable(map(self._read_past, self._earlier), model, slice_value)
            values = list(islice(usable, self._gate.earlier_runs))
        origin = median(values) if values else None
        return Drop(origin, self._higher_is_better, from_history=self._rival is None)

    def _usable(
        self, runs: Iterable[Readings], model: str, slice_value: str | None
    ) -> Iterator[float]:
        """Those values of these runs that rest on enough articles."""
        for readings in runs:
            reading = readings.get((model, slice_value), Reading())
            if reading.value is not None and not reading.has_fewer_than(self._gate.min_articles):
                yield reading.value

    def _read_past(self, run: PastRun) -> Readings:
        if run.id not in self._past_readings:
            self._past_readings[run.id] = read_metric(self._gate, self._config, run.scan)
        return self._past_readings[run.id]

    def _subject(self, model: str, slice_value: str | None, other: str | None) -> str:
        gate = self._gate
        metric = f'{gate.metric} of the topic "{gate.topic}"' if gate.topic else gate.metric
        subject = f"{metric} for {model}"
        if gate.slice != ALL:
            subject += f" in {gate.slice} {slice_value or ''}".rstrip()
        if other:
            subject += f", on the days that it shares with {other},"
        return subject
