"""In words: how each model did on the last day, against its usual days, and why."""

from datetime import date
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, RECENT
from tagscore.inputs.days import BASELINE_DAYS
from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.incidents.incident import Status
from tagscore.results.words import count, day_in_words, number, percent

_NOTABLE = 0.03  # a fall in F1 or in the share of tagged articles, if it is beyond noise too
_FEWEST_USUAL_DAYS = 3


class _Day(NamedTuple):
    """A metric on one day."""

    day: date
    value: float
    upper: float | None
    articles: int
    usual: float | None  # the median of the days before

    @property
    def has_fallen(self) -> bool:
        if self.usual is None or self.usual - self.value < _NOTABLE:
            return False
        return (self.value if self.upper is None else self.upper) < self.usual


class LastDay(NamedTuple):
    notes: list[Note]
    # The models that did worse than usual, with the day, where no incident can say why.
    troubled: dict[str, date]


def describe_last_day(run: Published) -> LastDay:
    judged, watched = run.last_judged_day, run.last_watched_day
    if judged is None or watched is None or not run.models:
        return LastDay([], {})
    if not run.models_in_use:
        return LastDay([Note("warning", f"No model's period has {day_in_words(watched)}.")], {})
    days = run.scan("timeline").filter(period="day").collect()
    # The search for shifts allows for the day's mix of articles, so it has the last word.
    was_searched = run.about["open_incidents"] is not None and not run.about["shifts_note"]
    notes, troubled = [], {}
    for model in run.models_in_use:
        tagged = _read_day(run, days, model, "tagged_share", watched)
        quality = _read_day(run, days, model, "micro_f1", judged)
        bad_days = [each.day for each in (tagged, quality) if each and each.has_fallen]
        has_incident = model in run.incidents.filter(status=Status.OPEN)["model"]
        if bad_days and not (was_searched or has_incident):
            troubled[model] = bad_days[0]
        if note := _tell(model, tagged, quality, is_troubled=bool(bad_days)):
            notes.append(note)
    if days.height and not notes:
        notes.append(Note("warning", f"There are no articles of {day_in_words(watched)}."))
    return LastDay(sorted(notes, key=lambda note: note.level != "warning"), troubled)


def _read_day(
    run: Published, days: pl.DataFrame, model: str, metric: str, day: date
) -> _Day | None:
    """Without a timeline, the window of one day is held against all articles."""
    if days.height:
        rows = days.filter(model=model, metric=metric).sort("first_day")
        today = rows.filter(first_day=day)
        before = rows.filter(pl.col("first_day") < day)["value"].drop_nulls().tail(BASELINE_DAYS)
        usual = before.median() if len(before) >= _FEWEST_USUAL_DAYS else None
    elif day == run.last_judged_day:
        rows = run.metrics.filter(model=model, metric=metric)
        today = rows.filter(slice=RECENT, slice_value="last_1d")
        usual = rows.filter(slice=ALL)["value"].first()
    else:
        return None
    today = today.drop_nulls("value").select("value", "upper", "articles", usual=pl.lit(usual))
    return _Day(day, *today.row(0)) if today.height else None


def _tell(model: str, tagged: _Day | None, quality: _Day | None, is_troubled: bool) -> Note | None:
    """Untagged articles are told of if they are many, or if there is no truth to say more."""
    sentences, metric = [], "micro_f1"
    if tagged and (tagged.has_fallen or not quality):
        sentences.append(_untagged(model, tagged))
        metric = "tagged_share"
    if quality:
        sentences.append(_quality(model, quality))
    if not sentences:
        return None
    view = {"at": "time", "metric": metric}
    return Note("warning" if is_troubled else "info", " ".join(sentences), view)


def _untagged(model: str, tagged: _Day) -> str:
    usual = "" if tagged.usual is None else f" (usually {percent(1 - tagged.usual)})"
    return (
        f"{model} left {percent(1 - tagged.value)} of the {count(tagged.articles, 'article')} of "
        f"{day_in_words(tagged.day)} untagged{usual}."
    )


def _quality(model: str, quality: _Day) -> str:
    words = (
        f"On the {count(quality.articles, 'article')} of {day_in_words(quality.day)}, {model} "
        f"has a micro F1 of {number(quality.value)}"
    )
    if quality.usual is None:
        return f"{words}."
    link = "down from" if quality.has_fallen else "against"
    return f"{words}, {link} a usual {number(quality.usual)}."
