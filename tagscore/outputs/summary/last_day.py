"""In words: how each model did on the last day, against its usual days, and why."""

from datetime import date
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, RECENT
from tagscore.inputs.days import BASELINE_DAYS
from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.words import count, day_in_words, number, percent

_NOTABLE = 0.03  # a fall in F1 or in the share of tagged articles, if it is beyond noise too
_FEWEST_USUAL_DAYS = 3


class _Day(NamedTuple):
    """A metric on one day."""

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
    troubled: dict[str, date]  # the models that did worse than usual, with the day


def describe_last_day(run: Published) -> LastDay:
    judged, watched = run.last_judged_day, run.last_watched_day
    if judged is None or watched is None:
        return LastDay([], {})
    days = run.scan("timeline").filter(period="day").collect()
    shifts = run.scan("shifts").filter(position=1).collect()
    notes, troubled = [], {}
    for model, spec in run.config.predictions.items():
        if not (spec.since or watched) <= watched <= (spec.until or watched):
            continue
        quality = _read_day(run, days, model, "micro_f1", judged)
        tagged = _read_day(run, days, model, "tagged_share", watched)
        sentences = []
        if tagged and tagged.has_fallen:
            troubled[model] = watched
            sentences.append(_untagged(model, tagged, watched))
        if quality:
            sentences.append(_quality(model, quality, judged))
            if quality.has_fallen:
                troubled.setdefault(model, judged)
        elif tagged and not sentences:
            sentences.append(_untagged(model, tagged, watched))
        for day in shifts.filter(model=model)["day"]:
            troubled.setdefault(model, day)
            sentences += run.findings.filter(code="shift", model=model)["message"].to_list()
        if sentences:
            metric = "tagged_share" if tagged and (tagged.has_fallen or not quality) else "micro_f1"
            view = {"at": "time", "metric": metric}
            notes.append(
                Note("warning" if model in troubled else "info", " ".join(sentences), view)
            )
    if days.height and not notes:
        notes.append(Note("warning", f"There are no articles of {day_in_words(watched)}."))
    return LastDay(sorted(notes, key=lambda note: note.level != "warning"), troubled)


def _read_day(
    run: Published, days: pl.DataFrame, model: str, metric: str, day: date
) -> _Day | None:
    """Without a timeline, the window of one day is held against all articles."""
    if days.is_empty():
        rows = run.metrics.filter(model=model, metric=metric)
        today = rows.filter(slice=RECENT, slice_value="last_1d").filter(day == run.last_judged_day)
        usual = rows.filter(slice=ALL)["value"].first()
    else:
        rows = days.filter(model=model, metric=metric).sort("first_day")
        today = rows.filter(first_day=day)
        before = rows.filter(pl.col("first_day") < day)["value"].drop_nulls().tail(BASELINE_DAYS)
        usual = before.median() if len(before) >= _FEWEST_USUAL_DAYS else None
    today = today.drop_nulls("value").select("value", "upper", "articles", usual=pl.lit(usual))
    return _Day(*today.row(0)) if today.height else None


def _untagged(model: str, tagged: _Day, day: date) -> str:
    usual = "" if tagged.usual is None else f" (usually {percent(1 - tagged.usual)})"
    return (
        f"{model} left {percent(1 - tagged.value)} of the {count(tagged.articles, 'article')} of "
        f"{day_in_words(day)} untagged{usual}."
    )


def _quality(model: str, quality: _Day, day: date) -> str:
    words = (
        f"On the {count(quality.articles, 'article')} of {day_in_words(day)}, {model} has a micro "
        f"F1 of {number(quality.value)}"
    )
    if quality.usual is None:
        return f"{words}."
    link = "down from" if quality.has_fallen else "against"
    return f"{words}, {link} a usual {number(quality.usual)}."
