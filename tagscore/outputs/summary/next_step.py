"""In words: the one thing to do next. What makes numbers wrong comes before what improves them."""

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import TOPIC_LABEL, Published
from tagscore.outputs.summary.commands import (
    EXPLAIN,
    NO_CONFIG,
    as_typed,
    config_file,
    explaining,
    suspecting,
)
from tagscore.outputs.summary.gates import FAILED
from tagscore.outputs.summary.incidents import mending_step
from tagscore.outputs.summary.last_day import LastDay
from tagscore.outputs.summary.parts import Note
from tagscore.outputs.summary.verdicts import Verdict, topics_view
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.words import day_in_words, listed_names


def next_step(
    run: Published, may_mislead: bool, last_day: LastDay, verdicts: list[Verdict]
) -> list[Note]:
    step = (
        _repair(run, may_mislead, last_day)
        or _choose(run, verdicts)
        or _audit(run, verdicts)
        or _improve(run)
    )
    if step is None:
        return []
    notes = [step]
    if not (may_mislead or EXPLAIN in step.text):
        notes += _explain_losses(run, verdicts)
    if any(f" {NO_CONFIG}" in note.text for note in notes) and not config_file(run):
        words = f"For {NO_CONFIG}, name a config file with all of this run's inputs and settings."
        notes.append(Note("info", f"{words} `tagscore init` writes one."))
    return notes


def _explain_losses(run: Published, verdicts: list[Verdict]) -> list[Note]:
    """`explain` finds where a model loses to the reference, but not the other way round."""
    behind = [each.winner for each in verdicts if each.weak_spot]
    behind += [each.loser for each in verdicts]
    model = next((each for each in behind if each in run.config.compared_models), None)
    how = explaining(run, f"{model} loses to {run.config.reference}") if model else ""
    return [Note("info", how.strip())] if how else []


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
        models = listed_names(list(last_day.troubled))
        day = day_in_words(max(last_day.troubled.values()))
        words = f"See what changed for {models} by {day}: the model, or the articles that it gets."
        words += explaining(run, "it fails", since=min(last_day.troubled.values()))
        return Note("info", words, {"at": "time"})
    failed = run.gates.filter(FAILED)
    if failed.is_empty():
        return None
    gate = failed.row(0, named=True)
    if gate["value"] is None:
        return Note("info", f"Start with gate {gate['gate']}, whose message says what is amiss.")
    words = f"See which topics {gate['model']} gets wrong, since it failed gate {gate['gate']}."
    words += explaining(run, "it fails")
    topic = _opened(run, gate["model"], gate["topic"]) if gate["topic"] else {}
    return Note("info", words, topics_view(gate["model"], gate) | topic)


def _choose(run: Published, verdicts: list[Verdict]) -> Note | None:
    behind = run.open_findings.filter(code="thresholds_decide")["model"].to_list()
    if behind:
        words = f"Give {listed_names(behind)} the advised threshold, and then compare again."
        return Note("info", words, {"at": "thresholds", "model": behind[0]})
    reference = run.config.reference if verdicts else None
    winners = [verdict for verdict in verdicts if verdict.winner not in (None, reference)]
    if not winners:
        losers = [str(verdict.loser) for verdict in verdicts if verdict.winner]
        if losers and (how := explaining(run, "it loses" if len(losers) == 1 else "they lose")):
            return Note("info", f"See why {listed_names(losers)} cannot match {reference}.{how}")
        return None
    best = max(winners, key=lambda verdict: verdict.lead)
    winner, loser, spot = best.winner, best.loser, best.weak_spot
    if run.skipped_share > LARGE_SHARE:
        words = f"Before {winner} replaces {loser}, see how it does on the skipped articles."
        return Note("info", words)
    if len(winners) > 1:
        names = listed_names([str(verdict.winner) for verdict in winners])
        words = (
            f"{names} beat {loser}. To hold them against each other, set `compare_to: {winner}`."
        )
        return Note("info", words, {"at": "scorecard"})
    if spot is None:
        return Note("info", f"Consider replacing {loser} by {winner}.", {"at": "scorecard"})
    place = f"{spot['slice']} {spot['slice_value']}"
    words = f"Before {winner} replaces {loser}, see why it is worse for {place}."
    words += explaining(run, "it loses")
    return Note("info", words, topics_view(str(winner), spot))


def _audit(run: Published, verdicts: list[Verdict]) -> Note | None:
    """Where more truth is what is lacking."""
    audit = as_typed(run, "tagscore audit", " --to sheet.csv")
    if run.models and not run.config.truth:
        return Note("info", f"To judge the tags, have editors check the sample that {audit} draws.")
    if run.config.is_sampled and any(verdict.is_open for verdict in verdicts):
        how = f"{audit} favours the articles on which they differ"
        return Note("info", f"A larger sample may tell the models apart. {how}.")
    return None


def _improve(run: Published) -> Note | None:
    is_in_use = pl.col("model").is_in(run.models_in_use)
    tunable = run.open_findings.filter(is_in_use, code="better_threshold")["model"].to_list()
    if tunable:
        words = (
            f"Change the threshold of {listed_names(tunable)}: that gains without any retraining."
        )
        return Note("info", words, {"at": "thresholds", "model": tunable[0]})
    topics = run.topics.filter(is_in_use, pl.col("cost") > 0, slice=ALL)
    worst = topics.sort(-pl.col("cost"), "topic", "model").head(1)
    found = worst.select("model", "topic", pl.col("fp") > pl.col("fn"), label=TOPIC_LABEL).collect()
    if found.is_empty():
        return None
    model, topic, is_mostly_invented, label = found.row(0)
    words = f'To improve {model}, start with "{label}", where its errors weigh most.'
    words += (is_mostly_invented and suspecting(run, model)) or explaining(run, "it is weak")
    return Note("info", words, {"at": "topics", "model": model} | _opened(run, model, topic))


def _opened(run: Published, model: str, topic: str) -> dict[str, str]:
    """The keys of the page's view that show that model's examples of a topic."""
    return {"search": topic, "open": f"{run.models.index(model)}:{topic}"}
