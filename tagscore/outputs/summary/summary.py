"""Puts a summary together, in the order in which its reader needs it."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary import gates, grids
from tagscore.outputs.summary.incidents import describe_incidents, open_troubles
from tagscore.outputs.summary.last_day import LastDay, describe_last_day
from tagscore.outputs.summary.models import describe_models
from tagscore.outputs.summary.next_step import next_step
from tagscore.outputs.summary.parts import Note, Section, Summary
from tagscore.outputs.summary.scope import describe_scope
from tagscore.outputs.summary.verdicts import compare_models
from tagscore.outputs.summary.weak_slices import describe_weak_slices
from tagscore.results.checks.kinds import LARGE_SHARE, About, codes_about
from tagscore.results.words import day_in_words, listed_names, percent

_IS_WARNING = pl.col("level") == "warning"
_IS_DOUBT = pl.col("is_doubt")
_MAY_MISLEAD = pl.col("code").is_in(codes_about(About.INPUTS)) & _IS_WARNING & ~_IS_DOUBT
_IS_ABOUT_OUTPUT = pl.col("code").is_in(codes_about(About.OUTPUT))
_IS_TOLD_ELSEWHERE = pl.col("code").is_in(["shift", "thresholds_decide"])


def summarise(run: Published) -> Summary:
    findings = run.open_findings
    doubts, misleading, about_output = (
        _notes(findings.filter(kind)) for kind in (_IS_DOUBT, _MAY_MISLEAD, _IS_ABOUT_OUTPUT)
    )
    remarks = findings.remove(_IS_DOUBT | _MAY_MISLEAD | _IS_ABOUT_OUTPUT | _IS_TOLD_ELSEWHERE)
    last_day, verdicts = describe_last_day(run), compare_models(run)
    models = [*describe_models(run), *(note for verdict in verdicts for note in verdict.notes)]
    sections = [
        Section("In doubt", doubts),
        Section("What failed", gates.failed_gates(run)),
        Section("These numbers may mislead", misleading),
        Section("Other runs in the output", about_output),
        Section("Incidents", describe_incidents(run)),
        Section("The last day", last_day.notes),
        Section(_title_for_models(run), models),
        Section("Who is served worst", describe_weak_slices(run)),
        Section("Next step", next_step(run, bool(misleading), last_day, verdicts)),
        Section(
            "What did not fail" if any(~run.gates["passed"]) else "Gates", gates.other_gates(run)
        ),
    ]
    tables = [grids.scorecard(run), grids.worst_topics(run)]
    if not run.judges:
        tables.append(grids.describe_tags(run))
    return Summary(
        title=f"{run.about['name']}, as of {run.about['as_of']}",
        headline=_headline(run, last_day),
        scope=describe_scope(run),
        sections=[section for section in sections if section.notes],
        grids=[grid for grid in tables if grid.rows],
        remarks=Section("Findings", _notes(remarks)),
        failures=gates.list_failures(run),
    )


def _notes(findings: pl.DataFrame) -> list[Note]:
    return [Note(level, message) for level, message in findings.select("level", "message").rows()]


def _title_for_models(run: Published) -> str:
    if not run.judges:
        return "What the tags are like"
    return "Which model is better" if len(run.models) > 1 else "How the model does"


def _headline(run: Published, last_day: LastDay) -> Note:
    """Passed gates never stand alone beside something that is wrong.

    If the inputs are what is wrong, the gates have not passed: they have only not failed.
    """
    of_inputs = _troubles_of_inputs(run)
    troubles = [*of_inputs, *open_troubles(run)]
    if last_day.troubled:
        day = day_in_words(max(last_day.troubled.values()))
        troubles.append(f"{listed_names(list(last_day.troubled))} did worse than usual on {day}")
    if run.open_findings.filter(_IS_ABOUT_OUTPUT).height:
        troubles.append("the output needs a look")
    trouble = ", and ".join(troubles)

    if run.gates.is_empty():
        if trouble:
            return Note("warning", f"No gates are set, but {trouble}.")
        return Note("info", "No gates are set, and there are no warnings about the inputs.")
    outcome = gates.count_gates(run)
    if run.gates.filter(gates.FAILED).height:
        return Note("failed", f"{outcome}, and {trouble}." if trouble else f"{outcome}.")
    have_all_passed = run.gates.select(gates.PASSED.all()).item()
    if of_inputs and have_all_passed:
        outcome = "No gate failed"
    if trouble:
        return Note("warning", f"{outcome}, but {trouble}.")
    return Note("passed" if have_all_passed else "info", f"{outcome}.")


def _troubles_of_inputs(run: Published) -> list[str]:
    troubles = []
    if doubted := [model for model in run.models if run.is_in_doubt(model)]:
        troubles.append(f"{listed_names(doubted)} {'is' if len(doubted) == 1 else 'are'} in doubt")
    elif run.open_findings.filter(_IS_DOUBT | _MAY_MISLEAD).height:
        troubles.append("the inputs need a look")
    if run.skipped_share > LARGE_SHARE and "unanswered_articles" in run.open_findings["code"]:
        troubles.append(f"{percent(run.skipped_share)} of the articles were skipped")
    return troubles
