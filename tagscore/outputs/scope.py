"""In words: how many articles of how many were judged, from when, and by what weight."""

from typing import Any

from tagscore.configs.inputs import Predictions
from tagscore.configs.model import Config
from tagscore.outputs.store import StoredRun
from tagscore.results.words import count


def articles_by_model(run: StoredRun) -> dict[str, int]:
    """A model that was judged on none is absent."""
    return dict(run.unsliced("metrics").select("model", "articles").unique().collect().rows())


def describe_scope(run: StoredRun, config: Config) -> list[str]:
    """A line for the run, and one for each thing that narrows it."""
    about = run.scan("runs").collect().row(0, named=True)
    lines, articles = [_describe_run(about, config)], articles_by_model(run)
    if config.dates and config.dates.truth_lag_days:
        last_judged = config.dates.last_judged_day(run.as_of)
        lines.append(f"Those after {last_judged} still wait for their truth.")
    if not (config.truth and config.predictions):
        absent = "is no truth" if config.predictions else "are no predictions"
        lines.append(f"There {absent}, so this run says what the tags are like, not how good.")
    for model, spec in config.predictions.items():
        if spec.has_period:
            share = f"{articles.get(model, 0):,} of the {about['articles']:,}"
            lines.append(f"{model} covers {share}, {_period(spec)}.")
    if about["shifts_note"]:
        lines.append(about["shifts_note"])
    return lines


def _describe_run(about: dict[str, Any], config: Config) -> str:
    verb = "Judged" if config.truth and config.predictions else "Described"
    words = f"{verb} {about['articles']:,} of {count(about['watched_articles'], 'article')}"
    first, last = about["first_day"], about["last_day"]
    if first:
        words += f", dated {first}" if first == last else f", dated {first} to {last}"
    if not about["weighted"]:
        return f"{words}, unweighted."
    total = about["estimated_articles"]
    shown = f"{total:,.0f}" if total >= 100 else f"{total:.3g}"
    return f'{words}, weighted by "{config.weight}" to stand for {shown}.'


def _period(spec: Predictions) -> str:
    ends = {"since": spec.since, "until": spec.until}
    return " and ".join(f"{word} {day}" for word, day in ends.items() if day)
