"""Checks of the inputs' files: what has not arrived, and what is not read as it may be meant."""

import re
from collections.abc import Iterator

from tagscore.configs.errors import some
from tagscore.configs.model import ARTICLES, Config, config_key
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.states.stored import CountedShards
from tagscore.states.totals import Totals

_SCORE_LIKE = re.compile(
    r"(^|[_ ])(p|score|conf|confidence|prob|proba|probability|logit)s?($|[_ ])", re.I
)


@derived_from(Inputs)
def _missing_partitions(inputs: Inputs) -> Iterator[Finding]:
    missing = inputs.missing_partitions
    if not missing:
        return
    lacks = "; ".join(f"{source} lacks {some(names, 3)}" for source, names in missing.items())
    effect = "Absent tags count as none"
    if ARTICLES in missing:
        effect += ", and unlisted articles are left out"
    yield Finding(
        None,
        "missing_partition",
        f"{lacks}. {effect}. Rerun when it has arrived, or set missing_partitions: error to wait "
        "for it.",
    )


@derived_from(Inputs, Totals)
def _empty_windows(inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    calendar = inputs.calendar
    windows = {name: calendar.judged & Days(first) for name, first in calendar.windows.items()}
    empty = [name for name, days in windows.items() if not totals.tallies.judged(days).articles]
    if not empty:
        return
    which, remedy = "articles", "Check that they arrived, or set dates.lag_days."
    if all(totals.tallies.watched(windows[name]).articles for name in empty):
        which, remedy = "articles with truth", "If it takes days, set dates.truth_lag_days."
    yield Finding(
        None,
        "no_recent_articles",
        f"There are no {which} in {', '.join(empty)}, counted back from {calendar.judged.last}. "
        + remedy,
    )


@derived_from(Config, Inputs)
def _ignored_scores(config: Config, inputs: Inputs) -> Iterator[Finding]:
    for model in config.predictions:
        source = inputs.sources[model]
        names = {name for file in source.filled_files for name in source.columns[file.path]}
        like_scores = sorted(name for name in names - source.topics if _SCORE_LIKE.search(name))
        if like_scores and not source.scored:
            yield Finding(
                model,
                "ignored_score_column",
                f'Every row of {model} counts as predicted, and "{like_scores[0]}" is ignored. If '
                f"it holds scores, set {config_key(model)}.score: {like_scores[0]}",
            )


@derived_from(CountedShards)
def _regrouping(counted: CountedShards) -> Iterator[Finding]:
    if counted.were_mostly_dealt:
        yield Finding(
            None,
            "regrouped",
            "Most rows that were counted had to be dealt out by article first. The numbers are "
            "right, but that takes time, and space in the output's `state`. To spare it, partition "
            "all inputs by the article's date, finely enough for a partition to fit in `memory`.",
        )


CHECKS = (_missing_partitions, _empty_windows, _ignored_scores, _regrouping)
