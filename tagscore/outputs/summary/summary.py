"""Puts a summary together, in the order in which its reader needs it."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary import checks, grids
from tagscore.outputs.summary.last_day import LastDay, describe_last_day
from tagscore.outputs.summary.models import describe_models
from tagscore.outputs.summary.next_step import next_step
from tagscore.outputs.summary.parts import Note, Section, Summary
from tagscore.outputs.summary.scope import describe_scope
from tagscore.outputs.summary.verdicts import compare_models
from tagscore.results.checks.finding import ABOUT_INPUTS, ABOUT_THE_OUTPUT
from tagscore.results.words import day_in_words, listed

_TOLD_ELSEWHERE = [*ABOUT_INPUTS, *ABOUT_THE_OUTPUT, "shift", "thresholds_decide"]


def summarise(run: Published) -> Summary:
    doubts, about_output = (
        _notes(run.findings.filter(pl.col("code").is_in(codes)))
        for codes in (ABOUT_INPUTS, ABOUT_THE_OUTPUT)
    )
    remarks = run.findings.remove(pl.col("code").is_in(_TOLD_ELSEWHERE))
    last_day, verdicts = describe_last_day(run), compare_models(run)
    models = [*describe_models(run), *(note for verdict in verdicts for note in verdict.notes)]
    sections = [
        Section("What failed", checks.failed_checks(run)),
        Section("These numbers may mislead", doubts),
        Section("Other runs in the output", about_output),
        Section("The last day", last_day.notes),
        Section(_title_for_models(run), models),
        Section("Next step", next_step(run, bool(doubts), last_day, verdicts)),
        Section(
            "Other checks" if any(~run.gates["passed"]) else "Checks", checks.other_checks(run)
        ),
    ]
    tables = [grids.scorecard(run), grids.worst_topics(run)]
    if not run.judges:
        tables.append(grids.describe_tags(run))
    failed = run.gates.filter(checks.FAILED).select("gate", "message").rows()
    return Summary(
        title=f"{run.about['name']}, as of {run.about['as_of']}",
        headline=_headline(run, bool(doubts), last_day),
        scope=describe_scope(run),
        sections=[section for section in sections if section.notes],
        grids=[grid for grid in tables if grid.rows],
        remarks=Section("Findings", _notes(remarks)),
        failures=[f"Gate {gate} failed: {message}" for gate, message in failed],
    )


def _notes(findings: pl.DataFrame) -> list[Note]:
    return [Note(level, message) for level, message in findings.select("level", "message").rows()]


def _title_for_models(run: Published) -> str:
    if not run.judges:
        return "What the tags are like"
    return "Which model is better" if len(run.models) > 1 else "How the model does"


def _headline(run: Published, is_doubtful: bool, last_day: LastDay) -> Note:
    """Passed checks never stand alone beside something that is wrong."""
    troubles = []
    if last_day.troubled:
        day = day_in_words(max(last_day.troubled.values()))
        troubles.append(f"{listed(list(last_day.troubled))} did worse than usual on {day}")
    if is_doubtful:
        troubles.append("the inputs need a look")
    if any(code in ABOUT_THE_OUTPUT for code in run.findings["code"]):
        troubles.append("the output needs a look")
    trouble = " and ".join(troubles)

    if run.gates.is_empty():
        if trouble:
            return Note("warning", f"No checks are set, but {trouble}.")
        return Note("info", "No checks are set, and nothing looks wrong with the inputs.")
    outcome = checks.count_checks(run)
    if run.gates.filter(checks.FAILED).height:
        return Note("failed", f"{outcome}, and {trouble}." if trouble else f"{outcome}.")
    if trouble:
        return Note("warning", f"{outcome}, but {trouble}.")
    return Note("passed" if run.gates.filter(checks.HELD).height else "info", f"{outcome}.")
