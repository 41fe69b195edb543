"""Checks of whether truth and each model have rows for the articles that they are judged on."""

import re
from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from tagscore.configs.model import TRUTH, Config, config_key
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.results.checks.finding import Finding
from tagscore.results.doubts import Unlabelled
from tagscore.results.gaps import Gap, gaps_by_model
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.states.totals import Totals

_FEWEST_WAITING = 20  # fewer articles in a row may well have no topics


@derived_from(Config, gaps_by_model)
def _partial_models(config: Config, gaps: dict[str, Gap]) -> Iterator[Finding]:
    for model, gap in gaps.items():
        sides, remedies = [], []
        if gap.starts:
            sides.append(f"before {gap.starts}")
            remedies.append(
                f"If it started late, set {_setting(config, model, 'since', gap.starts)}."
            )
        if gap.ends:
            sides.append(f"after {gap.ends}")
            until = _setting(config, model, "until", gap.ends)
            remedies.append(f"Its input may be late. If it was retired, set {until}.")
        if not sides:
            sides.append("for this run's articles")
            remedies.append("Its input may be late, or be for other articles.")
        yield Finding(
            model,
            "partial_model",
            f"{model} has no row {' or '.join(sides)}, so {gap.share:.0%} of its articles count as "
            f"untagged. {' '.join(remedies)}",
        )


def _setting(config: Config, model: str, end: str, place: str) -> str:
    key = f"{config_key(model)}.{end}"
    if config.dates:
        return f"{key}: {place}"
    day = re.search(r"\d{4}-\d\d-\d\d", place)
    return f"`dates` and {key}: {day[0]}" if day else f"`dates` and {key}"


@derived_from(Config, Inputs, Totals)
def _mostly_unlabelled(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """`articles` vouches for some articles without truth, but hardly for most."""
    if not config.articles:
        return
    calendar = inputs.calendar
    unlabelled = Unlabelled.on(calendar.judged, config, totals.tallies)
    if unlabelled.are_most:
        yield Finding(None, "unlabelled_articles", _explain(config, unlabelled, "listed articles"))
        return
    for model in calendar.periods:
        unlabelled = Unlabelled.on(calendar.judged_for(model), config, totals.tallies)
        if unlabelled.are_most:
            words = _explain(config, unlabelled, f"articles in the period of {model}")
            yield Finding(model, "unlabelled_articles", words)


def _explain(config: Config, unlabelled: Unlabelled, which: str) -> str:
    return (
        f"Truth has no row for {unlabelled.articles:,} of the {unlabelled.of:,} {which}, which "
        "then count as having no topics. If nobody labelled them, set population: truth; "
        f"{_if_late(config)}if they have no topics, set population: articles."
    )


@derived_from(Config, Inputs, Totals)
def _predicted_but_unlabelled(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    if config.articles or not config.truth:
        return
    for model in config.predictions:
        judged = totals.tallies.judged(inputs.calendar.judged_for(model))
        if unlabelled := judged.total(model, "articles") - judged.total(model, "labelled_articles"):
            yield Finding(
                model,
                "unlabelled_articles",
                f"{model} has {count(unlabelled, 'article')} with no row in truth, where every "
                "predicted tag counts as invented. If nobody labelled them, set population: truth; "
                f"{_if_late(config)}if they have no topics, list the population in `articles`.",
            )


@derived_from(Config, Inputs, Totals)
def _late_truth(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """However few they are in the archive, the last days are all that `recent` shows."""
    if not (config.truth and config.articles and config.dates and config.population == "union"):
        return
    judged = totals.tallies.judged(inputs.calendar.judged)
    last = judged.rows.filter(pl.col("articles") > 0, source=TRUTH).select(pl.max(DAY)).item()
    if last is None:
        return
    waiting = judged.within(Days(last + timedelta(days=1))).articles
    if waiting >= _FEWEST_WAITING:
        lag = (inputs.calendar.watched.last - last).days
        yield Finding(
            None,
            "late_truth",
            f"Truth has no row after {last}, so every tag of the {waiting:,} later articles counts "
            f"as invented. If it always takes this long, set dates.truth_lag_days: {lag}",
        )


def _if_late(config: Config) -> str:
    return "if their truth is yet to come, set dates.truth_lag_days; " if config.dates else ""


CHECKS = (_partial_models, _late_truth, _mostly_unlabelled, _predicted_but_unlabelled)
