"""In words: which faults are open, since when, and which have just ended."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary.commands import explaining
from tagscore.outputs.summary.gates import FAILED
from tagscore.outputs.summary.parts import Note
from tagscore.results.incidents.incident import Status
from tagscore.results.words import day_in_words, listed_names

MOST_DRAWN = 10  # in the report
_MOST_TOLD = 5
_IS_OPEN = pl.col("status") == Status.OPEN


def describe_incidents(run: Published) -> list[Note]:
    """The open ones first, unless a failed gate has just told them in full."""
    if run.about["open_incidents"] is None:  # an older release told shifts only as findings
        found = run.open_findings.filter(code="shift")["message"]
        return [Note("warning", message, {"at": "time"}) for message in found]
    told = " ".join(run.gates.filter(FAILED)["message"])
    rows = run.incidents["number", "model", "status", "message"].rows()
    notes = [
        Note(
            "warning" if status == Status.OPEN else "info",
            f"{model or 'Input'}: {words}",
            _view(number),
        )
        for number, model, status, words in rows
        if words not in told
    ]
    if untold := len(notes[_MOST_TOLD:]):
        notes[_MOST_TOLD:] = [Note("info", f"The table `incidents` has {untold:,} more.")]
    return notes


def open_troubles(run: Published) -> list[str]:
    """Parts of the headline."""
    if run.about["open_incidents"] is None:
        return [f"{model} has shifted" for model in run.open_findings.filter(code="shift")["model"]]
    troubles, rows = [], run.incidents.filter(_IS_OPEN).sort("first_day")
    if (of_input := rows.filter(pl.col("model").is_null())).height:
        troubles.append(f"input has been missing since {day_in_words(of_input['first_day'][0])}")
    if (of_models := rows.drop_nulls("model")).height:
        models = of_models["model"].unique(maintain_order=True).to_list()
        since = day_in_words(of_models["first_day"][0])
        troubles.append(
            f"{models[0]} has had a fault since {since}"
            if len(models) == 1
            else f"{listed_names(models)} have faults, the oldest since {since}"
        )
    return troubles


def mending_step(run: Published) -> Note | None:
    """Missing input comes first, and then the newest fault."""
    rows = run.incidents.filter(_IS_OPEN)
    if rows.is_empty():
        return None
    first = rows.sort(pl.col("model").is_null(), "first_day", descending=True).row(0, named=True)
    model, day = first["model"], day_in_words(first["first_day"])
    words = f"Ask whoever runs {model} what changed by {day}: the model, or the text that it gets."
    if model is None:
        words = f"Find out what has held up the {first['measure']} since {day}."
    accepting = f"`accept_incidents_until: {rows.select(pl.max('last_day')).item()}`"
    which = "it is" if rows.height == 1 else "all open incidents are"
    words += f" If {which} meant to stay, set {accepting}."
    if first["topic"] is None and first["measure"] in ("precision", "recall"):
        words += explaining(run, f"{model} fails", since=first["first_day"])
    return Note("info", words, _view(first["number"]))


def _view(number: int) -> dict[str, str]:
    return {"at": "incidents", "incident": str(number)} if number < MOST_DRAWN else {}
