"""The table `gates`: a row for each gate and place, or one for a gate on a finding."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import ALL, Config
from tagscore.inputs.inputs import Inputs
from tagscore.results import columns
from tagscore.results.columns import FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.doubts import Doubts, found_doubts
from tagscore.results.gates.bounds import Status
from tagscore.results.gates.causes import Causes, likely_causes
from tagscore.results.gates.judge import GateJudge
from tagscore.results.gates.messages import Messages
from tagscore.results.gates.on_findings import judge_finding
from tagscore.results.history import History
from tagscore.results.metric_tables import COMPARISONS
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.shifts.readiness import Readiness, shift_readiness
from tagscore.results.table import Table
from tagscore.results.timeline import TIMELINE


def _judge_gates(
    config: Config,
    inputs: Inputs,
    history: History,
    scored: Scored,
    comparisons: pl.LazyFrame,
    timeline: pl.LazyFrame,
    causes: Causes,
    readiness: Readiness,
    doubts: Doubts,
) -> pl.DataFrame:
    def on_a_finding(gate: Gate) -> Iterator[dict[str, Any]]:
        status, message = judge_finding(gate, causes, readiness, doubts)
        yield {"model": gate.model, "slice_value": ALL, "status": status.value, "message": message}

    def on_a_metric(gate: Gate) -> Iterator[dict[str, Any]]:
        checks = GateJudge(
            gate, config, inputs.calendar, scored, comparisons, history, doubts
        ).checks()
        totals = scored.sums.totals
        messages = Messages(gate, checks, config, inputs, totals, history, timeline, causes)
        for check in checks:
            status, bound, _ = check.verdict
            yield {
                **check.place._asdict(),
                **check.reading._asdict(),
                "bound": bound.limit if bound else None,
                "status": status.value,
                "message": messages.write(check),
                "doubt": check.doubt and check.doubt.code,
            }

    rows = [
        {
            "gate": position,
            **gate.model_dump(include={"slice", "metric", "topic", "finding"}),
            **row,
        }
        for position, gate in enumerate(config.gates, 1)
        for row in (on_a_finding(gate) if gate.finding else on_a_metric(gate))
    ]
    return pl.DataFrame(rows, GATES.schema).with_columns(passed=pl.col("status") != Status.FAILED)


GATES = Table(
    name="gates",
    key={
        "gate": (WHOLE, "Its position in the config, from 1."),
        "model": (TEXT, "Null for a gate on a finding that names no model."),
        **columns.SLICE,
    },
    values={
        "metric": (TEXT, "A name from `metric_catalog`; null for a gate on a finding."),
        "topic": (TEXT, "Null unless the gate is on one topic."),
        "value": (NUMBER, "Null if there is none. `message` says why."),
        "bound": (NUMBER, "The bound that it broke, or else the nearest one."),
        "passed": (FLAG, "False only if `status` is `failed`."),
        "message": (TEXT, "The outcome in words, with the likeliest cause of a failure."),
        "status": (TEXT, "`passed`, `failed`, `no_history` or `not_judged`."),
        "finding": (TEXT, "The code that a gate on a finding names."),
        "articles": (WHOLE, "Those that the value rests on."),
        "doubt": (TEXT, "The code of a finding by which it cannot pass, or null."),
    },
    nullable_keys=("model", "slice_value"),
    reads=(
        *(Config, Inputs, History, scored_sums),
        *(COMPARISONS, TIMELINE, likely_causes, shift_readiness, found_doubts),
    ),
    derive=_judge_gates,
)
