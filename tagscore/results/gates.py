"""The table `gates`: bounds that a run's numbers must keep, judged by model and slice value."""

from itertools import islice

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.results import columns
from tagscore.results.columns import FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.gate_judge import GateJudge
from tagscore.results.history import History, PastRun
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import Table
from tagscore.results.verdicts import Status

_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


def _judge_gates(config: Config, inputs: Inputs, history: History, scored: Scored) -> pl.DataFrame:
    earlier = _earlier_runs(config, history)
    rows = [
        {
            "gate": position,
            "slice": gate.slice,
            "metric": gate.metric,
            "topic": gate.topic,
            **check._asdict(),
            "status": check.status.value,
            "passed": check.status != Status.FAILED,
        }
        for position, gate in enumerate(config.gates, 1)
        for check in GateJudge(gate, config, inputs.calendar, scored, earlier).checks()
    ]
    return pl.DataFrame(rows, GATES.schema)


def _earlier_runs(config: Config, history: History) -> list[PastRun]:
    """One run for each earlier date that any gate may look at, going back in time."""
    wanted = [gate.earlier_runs for gate in config.gates if config.rival(gate) is None]
    if not any(wanted):
        return []
    return list(islice(history.earlier_dates(), max(wanted) + _LONGEST_GAP))


GATES = Table(
    name="gates",
    key={"gate": (WHOLE, "Its position in the config, from 1."), **columns.MODEL, **columns.SLICE},
    values={
        **columns.METRIC,
        "topic": (TEXT, "Null unless the gate is on one topic."),
        "value": (NUMBER, "Null if missing, which fails unless a model's period is the cause."),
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
