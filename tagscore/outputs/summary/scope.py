"""In words: how many articles of how many were judged, from when, and by what weight."""

from typing import Any

from tagscore.configs.inputs import Predictions
from tagscore.configs.model import Config
from tagscore.outputs.published import Published
from tagscore.results.words import count, number


def describe_scope(run: Published) -> list[str]:
    """A line for the run, and one for each thing that narrows it."""
    about, config = run.about, run.config
    lines = [_describe_run(about, config)]
    if unlisted := about["unlisted_articles"]:
        lines.append(f"Left out: {count(unlisted, 'article')} with truth that `articles` lacks.")
    if skipped := about["skipped_articles"]:
        lines.append(f"Skipped: {count(skipped, 'article')} that a model did not answer.")
    if config.dates and config.dates.truth_lag_days:
        lines.append(f"Those after {run.last_judged_day} still wait for their truth.")
    if config.is_masked:
        lines.append(
            "Only the pairs that truth lists are judged, so recall is of the tags that someone "
            "proposed."
        )
    if config.rater:
        lines.append(_describe_raters(run))
    if not run.judges:
        absent = "is no truth" if config.predictions else "are no predictions"
        lines.append(f"There {absent}, so this run says what the tags are like, not how good.")
    for model, spec in config.predictions.items():
        if spec.has_period:
            share = f"{run.articles_of(model):,} of the {about['articles']:,}"
            lines.append(f"{model} covers {share}, {_period(spec)}.")
    if about["shifts_note"]:
        lines.append(about["shifts_note"])
    return lines


def _describe_run(about: dict[str, Any], config: Config) -> str:
    verb = "Judged" if config.truth and config.predictions else "Described"
    known = (about["watched_articles"] or about["articles"]) + (about["unlisted_articles"] or 0)
    words = f"{verb} {about['articles']:,} of {count(known, 'article')}"
    first, last = about["first_day"], about["last_day"]
    if first:
        words += f", dated {first}" if first == last else f", dated {first} to {last}"
    topics = f"The run has {count(about['topics'], 'topic')}."
    if not about["weighted"]:
        return f"{words}, unweighted. {topics}"
    total = about["estimated_articles"]
    shown = f"{total:,.0f}" if total >= 100 else f"{total:.3g}"
    return f'{words}, weighted by "{config.weight}" to stand for {shown}. {topics}'


def _describe_raters(run: Published) -> str:
    words = "A tag is true if more than half of its raters gave it."
    alpha = run.scan("traits").filter(trait="agreement").collect()["value"].first()
    if isinstance(alpha, float):
        words += f" Their agreement is {number(alpha)}, where 1 is full and 0 is chance."
    return words


def _period(spec: Predictions) -> str:
    ends = {"since": spec.since, "until": spec.until}
    return " and ".join(f"{word} {day}" for word, day in ends.items() if day)
