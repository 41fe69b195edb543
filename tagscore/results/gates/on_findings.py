"""Judges a gate on a finding."""

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.inputs.days import Days
from tagscore.results.checks.kinds import KINDS, About
from tagscore.results.doubts import Doubts, whose
from tagscore.results.gates.bounds import Status
from tagscore.results.gates.causes import Causes
from tagscore.results.shifts.readiness import Readiness, Sight


def judge_finding(
    gate: Gate, causes: Causes, readiness: Readiness, doubts: Doubts
) -> tuple[Status, str]:
    """Its status and its message. A finding about the whole run is about each model."""
    found = causes.findings.filter(code=gate.finding)
    if gate.model:
        found = found.filter(pl.col("model").fill_null(gate.model) == gate.model)
    if found.height:
        messages = [_with_cause(causes, *row) for row in found["model", "code", "message"].rows()]
        return Status.FAILED, " ".join(messages)

    models = [gate.model] if gate.model else causes.config.predictions
    if KINDS[str(gate.finding)].about == About.ADVICE and (doubt := doubts.about(*models)):
        return Status.NOT_JUDGED, f"`{gate.finding}` is held back while {whose(doubt)} is in doubt."
    message = f"{gate.model or 'The run'} has no finding `{gate.finding}`."
    if gate.finding != "shift":
        return Status.PASSED, message
    sights = [sight for model, sight in readiness.sights.items() if gate.model in (None, model)]
    if not sights:
        return Status.NOT_JUDGED, "No shift was looked for, since the day is outside a period."
    worst = max(sights)
    if worst == Sight.TESTED:
        return Status.PASSED, f"{message} {readiness.note or ''}".strip()
    excused = {Sight.IDLE: Status.NOT_JUDGED}
    if not gate.require_history:
        excused[Sight.YOUNG] = Status.NO_HISTORY
    return excused.get(worst, Status.FAILED), str(readiness.note)


def _with_cause(causes: Causes, model: str | None, code: str, message: str) -> str:
    """A shift may come from an input that is absent. Other findings state their own cause."""
    if code != "shift" or model is None:
        return message
    calendar = causes.inputs.calendar
    cause = causes.in_the_inputs(model, Days(calendar.judged.last, calendar.watched.last))
    return f"{message} Look at the input first: {cause}" if cause else message
