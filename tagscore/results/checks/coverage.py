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
from tagscore.results.checks.gaps import Gap, gap_in_truth, gaps_by_model
from tagscore.results.checks.kinds import MOST_UNLABELLED
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.states.merge.totals import Tallies, Totals

_FEWEST_WAITING = 20  # fewer articles in a row may well have no topics


@derived_from(Config, gaps_by_model)
def _partial_models(config: Config, gaps: dict[str, Gap]) -> Iterator[Finding]:
    for model, gap in gaps.items():
        remedies = []
        if gap.starts:
            since = _setting(config, model, "since", gap.starts)
            remedies.append(f"If it started late, set {since}.")
        if gap.holes:
            remedies.append("If its rows are lost, restore them, or set `unanswered: skip`.")
        if gap.ends:
            until = _setting(config, model, "until", gap.ends)
            remedies.append(f"Its input may be late. If it was retired, set {until}.")
        remedy = " ".join(remedies) or "Its input may be late, or be for other articles."
        yield Finding(
            model,
            "partial_model",
            f"{model} has no row {gap.places}, so {gap.share:.0%} of its articles count as "
            f"untagged. {remedy}",
            gap.share,
        )


@derived_from(Config, Inputs, Totals, gap_in_truth)
def _partial_truth(
    config: Config, inputs: Inputs, totals: Totals, gap: Gap | None
) -> Iterator[Finding]:
    """Where most articles lack truth, `unlabelled_articles` says so."""
    if gap and _share_unlabelled(totals.tallies.judged(inputs.calendar.judged)) <= MOST_UNLABELLED:
        if_late = " If it is yet to come, set `dates.truth_lag_days`." if gap.ends else ""
        yield Finding(
            None,
            "partial_truth",
            f"Truth has no row {gap.places}, so every tag of {gap.share:.0%} of the articles "
            f"counts as invented. If nobody labelled them, set `population: truth`.{if_late}",
            gap.share,
        )


def _setting(config: Config, model: str, end: str, place: str) -> str:
    key = f"{config_key(model)}.{end}"
    if config.dates:
        return f"`{key}: {place}`"
    day = re.search(r"\d{4}-\d\d-\d\d", place)
    return f"`dates` and `{key}: {day[0]}`" if day else "`unanswered: skip`"


@derived_from(Config, Inputs, Totals)
def _unlabelled_articles(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """`articles` vouches for some articles without truth, but hardly for most."""
    if not config.assumes_no_topics:
        return
    judged = totals.tallies.judged(inputs.calendar.judged)
    if _share_unlabelled(judged) > MOST_UNLABELLED:
        yield _mostly_unlabelled(config, None, judged)
        return
    for model in config.predictions:
        own = judged.within(inputs.calendar.judged_for(model))
        unlabelled = own.total(model, "articles") - own.total(model, "labelled_articles")
        if _share_unlabelled(own) > MOST_UNLABELLED:
            yield _mostly_unlabelled(config, model, own)
        elif unlabelled and not config.articles:
            yield Finding(
                model,
                "unlabelled_articles",
                f"{model} has {count(unlabelled, 'article')} with no row in truth, where every "
                f"predicted tag counts as invented. {_how_to_label(config)}",
                unlabelled / own.articles,
            )


def _share_unlabelled(judged: Tallies) -> float:
    return (judged.articles - judged.total(TRUTH, "articles")) / max(1, judged.articles)


def _mostly_unlabelled(config: Config, model: str | None, judged: Tallies) -> Finding:
    unlabelled = judged.articles - judged.total(TRUTH, "articles")
    which = "listed articles" if config.articles else "articles"
    if model:
        which = f"articles in the period of {model}"
    return Finding(
        model,
        "unlabelled_articles",
        f"Truth has no row for {unlabelled:,} of the {judged.articles:,} {which}, which then count "
        f"as having no topics. {_how_to_label(config)}",
        _share_unlabelled(judged),
    )


def _how_to_label(config: Config) -> str:
    if_late = "if their truth is yet to come, set `dates.truth_lag_days`; " if config.dates else ""
    listing = "" if config.articles else "list all articles in `articles`, and "
    return (
        f"If nobody labelled them, set `population: truth`; {if_late}if they have no topics, "
        f"{listing}set `population: articles`."
    )


@derived_from(Config, Inputs, Totals)
def _late_truth(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """However few they are in the archive, the last days are all that `recent` shows."""
    if not (config.assumes_no_topics and config.articles and config.dates):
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


CHECKS = (_partial_models, _partial_truth, _late_truth, _unlabelled_articles)
