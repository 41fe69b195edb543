"""Checks of what became of the inputs' rows: those that repeat, are left out or match nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.shards.segments import COUNTED, OUTSIDE, UNDATED
from tagscore.states.catalog import TALLIES
from tagscore.states.first_ids import FIRST_IDS

_FEW_SHARED = 0.05  # of the smaller side's ids


@dataclass(frozen=True)
class _Tallies:
    all_days: pl.DataFrame
    run_days: pl.DataFrame

    def total(self, source: str, column: str) -> int:
        """Over all of the source's articles, on any day."""
        return int(self.all_days.filter(source=source)[column].sum())

    def in_run(self, source: str, column: str, status: str = COUNTED) -> int:
        """Over its articles with that status, unless their day is outside the run."""
        return int(self.run_days.filter(source=source, status=status)[column].sum())


@derived_from(Inputs, TALLIES)
def _tallies(inputs: Inputs, sums: pl.LazyFrame) -> _Tallies:
    all_days = sums.collect()
    return _Tallies(all_days, all_days.filter(inputs.days.include(all_days[DAY])))


def _as_model(source: str) -> str | None:
    return None if source == TRUTH else source


@derived_from(Config, _tallies)
def _repeated_rows(config: Config, tallies: _Tallies) -> Iterator[Finding]:
    for source in [TRUTH, *config.predictions]:
        if repeated := tallies.in_run(source, "repeated_rows"):
            yield Finding(
                _as_model(source),
                "duplicate_pairs",
                f"{source} repeats an (article, topic) pair in {count(repeated, 'row')}. Each pair "
                "counts once. Unless aliases merged them, check whether a job wrote its output "
                "twice.",
            )


@derived_from(Config, _tallies)
def _rows_left_out(config: Config, tallies: _Tallies) -> Iterator[Finding]:
    population = "`articles`" if config.articles else "truth"
    for source in [TRUTH, *config.predictions]:
        causes = {
            f"for articles that are not in {population}": tallies.in_run(
                source, "all_rows", OUTSIDE
            ),
            "for articles without a date": tallies.in_run(source, "all_rows", UNDATED),
            "with topics outside `topics`": tallies.in_run(source, "unknown_rows"),
        }
        if left_out := [f"{count(rows, 'row')} {cause}" for cause, rows in causes.items() if rows]:
            yield Finding(
                _as_model(source),
                "rows_left_out",
                f"Left out of {source}: {'; '.join(left_out)}. Check that this is intended.",
            )


@derived_from(Config, _tallies)
def _undated_articles(config: Config, tallies: _Tallies) -> Iterator[Finding]:
    undated = tallies.in_run(ARTICLES, "articles", UNDATED)
    if config.dates and undated:
        yield Finding(
            None,
            "undated_articles",
            f"`articles` lists {count(undated, 'article')} without a date, which every number "
            f'leaves out. Give each a "{config.dates.column}" in `articles`.',
        )


@derived_from(Config, _tallies, FIRST_IDS)
def _few_shared_ids(config: Config, tallies: _Tallies, ids: dict[str, str]) -> Iterator[Finding]:
    for model in config.predictions:
        fewest = min(tallies.total(TRUTH, "articles"), tallies.total(model, "articles"))
        shared = tallies.total(model, "labelled_articles")
        if shared < _FEW_SHARED * fewest:
            yield Finding(
                model,
                "few_shared_ids",
                f"Truth and {model} share {count(shared, 'id')}. Truth has ids like "
                f'"{ids[TRUTH]}", and {model} like "{ids[model]}". Ids are compared as exact text, '
                "so write them the same way.",
            )


@derived_from(Config, _tallies)
def _unlabelled_articles(config: Config, tallies: _Tallies) -> Iterator[Finding]:
    for model in config.predictions:
        unlabelled = tallies.in_run(model, "articles") - tallies.in_run(model, "labelled_articles")
        if unlabelled and not config.articles:
            yield Finding(
                model,
                "unlabelled_articles",
                f"{model} has {count(unlabelled, 'article')} with no row in truth, where every "
                "predicted tag counts as invented. If nobody labelled them, set population: "
                "truth; if they have no topics, list the population in `articles`.",
            )


CHECKS = (_repeated_rows, _rows_left_out, _undated_articles, _few_shared_ids, _unlabelled_articles)
