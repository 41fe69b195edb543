"""The table `gates`: bounds that a run's numbers must keep, judged by model and slice value."""

from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import median
from typing import Any

import polars as pl

from tagscore.configs.model import ALL, RECENT, Config, Gate
from tagscore.inputs.days import Calendar
from tagscore.inputs.inputs import Inputs
from tagscore.results import columns
from tagscore.results.columns import FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.gate_metrics import Readings, directions, read_metric
from tagscore.results.history import History, PastRun
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import Table
from tagscore.results.verdicts import Drop, Reading, Status, Verdict, judge

_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


def _judge_gates(config: Config, inputs: Inputs, history: History, scored: Scored) -> pl.DataFrame:
    earlier = _earlier_runs(config, history)
    rows = [
        {"gate": position, **row}
        for position, gate in enumerate(config.gates, 1)
        for row in _GateJudge(gate, config, inputs.calendar, scored, earlier).rows()
    ]
    return pl.DataFrame(rows, GATES.schema)


def _earlier_runs(config: Config, history: History) -> list[PastRun]:
    """One run for each earlier date that any gate may look at, going back in time."""
    wanted = [gate.earlier_runs for gate in config.gates if config.rival(gate) is None]
    if not any(wanted):
        return []
    return list(islice(history.earlier_dates(), max(wanted) + _LONGEST_GAP))


class _GateJudge:
    """Judges one gate in this run."""

    def __init__(
        self, gate: Gate, config: Config, calendar: Calendar, scored: Scored, earlier: list[PastRun]
    ) -> None:
        self._gate = gate
        self._config = config
        self._calendar = calendar
        self._scored = scored
        self._rival = config.rival(gate)
        self._higher_is_better = bool(directions(gate, config)[gate.metric])
        self._readings = self._read(scored)
        self._earlier = earlier
        self._past_readings: dict[str, Readings] = {}  # by run, read as far back as needed

    def rows(self) -> Iterator[dict[str, Any]]:
        gate, slice_values = self._gate, self._slice_values()
        by_model = {model: self._readings_for(model) for model in self._models()}
        uncovered = self._uncovered(by_model, slice_values)
        for model, readings in by_model.items():
            for slice_value in slice_values:
                reading = readings.get((model, slice_value), Reading())
                verdict = judge(gate, reading, self._drop(readings, model, slice_value))
                if (model, slice_value) in uncovered:
                    words = "is not judged: a model's period leaves it no articles"
                    verdict = Verdict(Status.NOT_JUDGED, verdict.bound, words)
                yield {
                    "model": model,
                    "slice": gate.slice,
                    "slice_value": slice_value,
                    "metric": gate.metric,
                    "topic": gate.topic,
                    "value": reading.value,
                    "bound": verdict.bound,
                    "passed": verdict.status != Status.FAILED,
                    "message": f"{self._subject(model, slice_value)} {verdict.words}.",
                    "status": verdict.status.value,
                }

    def _read(self, scored: Scored) -> Readings:
        def scan(table: str) -> pl.LazyFrame:
            return scored.metrics.lazy() if table == "metrics" else scored.topics

        return read_metric(self._gate, self._config, scan)

    def _readings_for(self, model: str) -> Readings:
        """Against another model, only the articles that both cover count."""
        if self._rival and self._covers_other_days(model, self._rival):
            return self._read(self._scored.shared_by(model, self._rival))
        return self._readings

    def _covers_other_days(self, model: str, other: str) -> bool:
        return self._calendar.judged_for(model) != self._calendar.judged_for(other)

    def _uncovered(
        self, by_model: dict[str, Readings], slice_values: list[str | None]
    ) -> set[tuple[str, str | None]]:
        """The rows whose articles all lie outside a period. A gate must judge some other row."""
        filled = {slice_value for _, slice_value in self._readings}
        places = [
            (model, value) for model in by_model if model != self._rival for value in slice_values
        ]
        absent = {
            (model, value) for model, value in places if (model, value) not in by_model[model]
        }
        if len(absent) == len(places):
            return set()
        return {(model, value) for model, value in absent if value in filled}

    def _models(self) -> list[str]:
        """The one that the gate names; else those that have its metric; else all, which fail."""
        gate = self._gate
        if gate.model:
            return [gate.model]
        models = list(self._config.predictions)
        if self._rival and gate.min is None and gate.max is None:
            models.remove(self._rival)
        have_the_metric = {model for model, _ in self._readings}
        return [model for model in models if model in have_the_metric] or models

    def _slice_values(self) -> list[str | None]:
        """A slice without any value gets one row, with a null value, which fails."""
        gate = self._gate
        if gate.slice_value is not None:
            return [gate.slice_value]
        if gate.slice == ALL:
            return [ALL]
        if gate.slice == RECENT and self._calendar.windows:
            return list(self._calendar.windows)
        return sorted({slice_value for _, slice_value in self._readings}, key=str) or [None]

    def _drop(self, readings: Readings, model: str, slice_value: str | None) -> Drop | None:
        if self._gate.max_drop is None or model == self._rival:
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

    def _subject(self, model: str, slice_value: str | None) -> str:
        gate = self._gate
        metric = f'{gate.metric} of the topic "{gate.topic}"' if gate.topic else gate.metric
        subject = f"{metric} for {model}"
        if gate.slice != ALL:
            subject += f" in {gate.slice} {slice_value or ''}".rstrip()
        if self._rival and self._covers_other_days(model, self._rival):
            subject += f", on the days that it shares with {self._rival},"
        return subject


GATES = Table(
    name="gates",
    key={"gate": (WHOLE, "Its position in the config, from 1."), **columns.MODEL, **columns.SLICE},
    values={
        **columns.METRIC,
        "topic": (TEXT, "Null unless the gate is on one topic."),
        "value": (NUMBER, "Null if missing, which fails."),
        "bound": (NUMBER, "The bound that it broke, or else the nearest one."),
        "passed": (FLAG, "False only if `status` is `failed`."),
        "message": (TEXT, "The outcome in words."),
        "status": (
            TEXT,
            "`passed`, `failed`, `no_history` (for `max_drop`) or `not_judged` (under "
            "`min_articles`, or outside a model's period).",
        ),
    },
    nullable_keys=("slice_value",),
    reads=(Config, Inputs, History, scored_sums),
    derive=_judge_gates,
)
