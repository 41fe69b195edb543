"""The table `gates`: bounds that a run's numbers must keep, judged by model and slice value."""

from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import median
from typing import Any

import polars as pl

from tagscore.configs.model import ALL, RECENT, Config, Gate
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.results import columns
from tagscore.results.columns import FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.gate_metrics import Readings, Scan, directions, read_metric
from tagscore.results.history import History, PastRun
from tagscore.results.metric_tables import METRICS, TOPIC_METRICS
from tagscore.results.table import Table
from tagscore.results.verdicts import Drop, Reading, Status, judge

_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


def _judge_gates(
    config: Config,
    inputs: Inputs,
    history: History,
    metrics: pl.LazyFrame,
    topic_metrics: pl.LazyFrame,
) -> pl.DataFrame:
    tables = {METRICS.name: metrics, TOPIC_METRICS.name: topic_metrics}
    earlier = _earlier_runs(config, history)
    rows = [
        {"gate": position, **row}
        for position, gate in enumerate(config.gates, 1)
        for row in _GateJudge(gate, config, tables.__getitem__, earlier).rows(inputs.days)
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

    def __init__(self, gate: Gate, config: Config, scan: Scan, earlier: list[PastRun]) -> None:
        self._gate = gate
        self._config = config
        self._rival = config.rival(gate)
        self._higher_is_better = bool(directions(gate, config)[gate.metric])
        self._readings = read_metric(gate, config, scan)
        self._earlier = earlier
        self._past_readings: dict[str, Readings] = {}  # by run, read as far back as needed

    def rows(self, days: Days) -> Iterator[dict[str, Any]]:
        gate, slice_values = self._gate, self._slice_values(days)
        for model in self._models():
            for slice_value in slice_values:
                reading = self._readings.get((model, slice_value), Reading())
                verdict = judge(gate, reading, self._drop(model, slice_value))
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

    def _slice_values(self, days: Days) -> list[str | None]:
        """A slice without any value gets one row, with a null value, which fails."""
        gate = self._gate
        if gate.slice_value is not None:
            return [gate.slice_value]
        if gate.slice == ALL:
            return [ALL]
        if gate.slice == RECENT and days.windows:
            return list(days.windows)
        return sorted({slice_value for _, slice_value in self._readings}, key=str) or [None]

    def _drop(self, model: str, slice_value: str | None) -> Drop | None:
        if self._gate.max_drop is None or model == self._rival:
            return None
        if self._rival:
            values = list(self._usable([self._readings], self._rival, slice_value))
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
        if gate.slice == ALL:
            return f"{metric} for {model}"
        return f"{metric} for {model} in {gate.slice} {slice_value or ''}".rstrip()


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
            "`min_articles`).",
        ),
    },
    nullable_keys=("slice_value",),
    reads=(Config, Inputs, History, METRICS, TOPIC_METRICS),
    derive=_judge_gates,
)
