"""In words: the one thing to do next. What makes numbers wrong comes before what improves them."""

from dataclasses import replace

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import TOPIC_LABEL, Published
from tagscore.outputs.summary.checks import FAILED
from tagscore.outputs.summary.incidents import mending_step
from tagscore.outputs.summary.last_day import LastDay
from tagscore.outputs.summary.parts import Note
from tagscore.outputs.summary.verdicts import Verdict, topics_view
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.words import day_in_words, listed

_COMMAND = "tagscore explain"


def next_step(
    run: Published, may_mislead: bool, last_day: LastDay, verdicts: list[Verdict]
) -> list[Note]:
    step = _repair(run, may_mislead, last_day) or _choose(run, verdicts) or _improve(run)
    if step is None:
        return []
    is_behind = any(each.weak_spot or each.loser in run.config.compared_models for each in verdicts)
    if is_behind and not may_mislead and _COMMAND not in step.text:
        step = replace(step, text=step.text + _explaining(run, "a model loses"))
    return [step]


def _explaining(run: Published, clause: str, flags: str = "") -> str:
    """A sentence to add, if there are columns to search."""
    if not run.config.articles:
        return ""
    return f" `{_COMMAND}{flags}` looks for the kinds of article on which {clause}."


def _repair(run: Published, may_mislead: bool, last_day: LastDay) -> Note | None:
    if run.doubts.height:
        return Note("info", "Settle what is in doubt, and run again.")
    if may_mislead:
        return Note(
            "info", "Look into the warnings about the inputs before you rely on any number."
        )
    if step := mending_step(run):
        return step
    if last_day.troubled:
        models, day = listed(list(last_day.troubled)), day_in_words(max(last_day.troubled.values()))
        words = f"See what changed for {models} by {day}: the model, or the articles that it gets."
        words += _explaining(run, "it fails", f" --since {min(last_day.troubled.values())}")
        return Note("info", words, {"at": "time"})
    failed = run.gates.filter(FAILED)
    if failed.is_empty():
        return None
    gate = failed.row(0, named=True)
    if gate["value"] is None:
        return Note("info", f"Start with gate {gate['gate']}, whose message says what is amiss.")
    words = f"See which topics {gate['model']} gets wrong, since it failed gate {gate['gate']}."
    words += _explaining(run, "it fails")
    topic = {"search": gate["topic"], "open": gate["topic"]} if gate["topic"] else {}
    return Note("info", words, topics_view(gate["model"], gate) | topic)


def _choose(run: Published, verdicts: list[Verdict]) -> Note | None:
    behind = run.open_findings.filter(code="thresholds_decide")["model"].to_list()
    if behind:
        words = f"Give {listed(behind)} the advised threshold, and then compare again."
        return Note("info", words, {"at": "thresholds", "model": behind[0]})
    reference = run.config.reference if verdicts else None
    winners = [verdict for verdict in verdicts if verdict.winner not in (None, reference)]
    if not winners:
        losers = [str(verdict.loser) for verdict in verdicts if verdict.winner]
        if losers and (how := _explaining(run, "it loses" if len(losers) == 1 else "they lose")):
            return Note("info", f"See why {listed(losers)} cannot match {reference}.{how}")
        return None
    best = max(winners, key=lambda verdict: verdict.lead)
    winner, loser, spot = best.winner, best.loser, best.weak_spot
    if run.skipped_share > LARGE_SHARE:
        words = f"Before {winner} replaces {loser}, see how it does on the skipped articles."
        return Note("info", words)
    if len(winners) > 1:
        names = listed([str(verdict.winner) for verdict in winners])
        words = (
            f"{names} beat {loser}. To hold them against each other, set `compare_to: {winner}`."
        )
        return Note("info", words, {"at": "scorecard"})
    if spot is None:
        return Note("info", f"Consider replacing {loser} by {winner}.", {"at": "scorecard"})
    place = f"{spot['slice']} {spot['slice_value']}"
    words = f"Before {winner} replaces {loser}, see why it is worse for {place}."
    words += _explaining(run, "it loses")
    return Note("info", words, topics_view(str(winner), spot))


def _improve(run: Published) -> Note | None:
    is_in_use = pl.col("model").is_in(run.models_in_use)
    tunable = run.open_findings.filter(is_in_use, code="better_threshold")["model"].to_list()
    if tunable:
        words = f"Change the threshold of {listed(tunable)}: that gains without any retraining."
        return Note("info", words, {"at": "thresholds", "model": tunable[0]})
    topics = run.topics.filter(is_in_use, pl.col("cost") > 0, slice=ALL)
    worst = topics.sort(-pl.col("cost"), "topic", "model").head(1)
    found = worst.select("model", "topic", label=TOPIC_LABEL).collect()
    if found.is_empty():
        return None
    model, topic, label = found.row(0)
    words = f'To improve {model}, start with "{label}", where its errors weigh most.'
    words += _explaining(run, "it is weak")
    return Note("info", words, {"at": "topics", "model": model, "open": topic, "search": topic})
