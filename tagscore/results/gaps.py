"""Finds the models that have no rows at all for the start or the end of their articles."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.days import Calendar
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.partitions import has_keys, name_by, padded, shared_keys
from tagscore.inputs.rows import DAY, SourceFile
from tagscore.inputs.sources import Source
from tagscore.results.table import derived_from
from tagscore.states.tallies import Tallies
from tagscore.states.totals import Totals

MOST_SHARE = 0.05


@dataclass(frozen=True)
class Gap:
    """The whole days, or without `dates` the whole partitions, in which a model has no row."""

    share: float  # of its articles
    # The first and the last in which it has rows, if there is a gap on that side. If it has rows
    # in none, both are None.
    starts: str | None = None
    ends: str | None = None


@derived_from(Config, Inputs, Totals)
def gaps_by_model(config: Config, inputs: Inputs, totals: Totals) -> dict[str, Gap]:
    """Those that are large enough to distort a model's numbers."""
    gaps = {}
    for model in config.predictions:
        judged = totals.tallies.judged(inputs.calendar.judged_for(model))
        if judged.articles - judged.total(model, "articles") <= MOST_SHARE * judged.articles:
            continue
        if config.dates:
            gap = _gap_in_days(model, inputs.calendar, totals.tallies)
        else:
            gap = _gap_in_partitions(inputs.sources[model], inputs.sources)
        if gap.share > MOST_SHARE:
            gaps[model] = gap
    return gaps


def _gap_in_days(model: str, calendar: Calendar, tallies: Tallies) -> Gap:
    """A row for an article that is only watched also shows that the model ran on that day."""
    watched = tallies.watched(calendar.watched_for(model)).rows
    filled = watched.filter(pl.col("articles") > 0, source=model)[DAY]
    sizes = tallies.judged(calendar.judged_for(model)).articles_by_day
    by_day = {str(day): articles for day, articles in sizes.rows()}
    with_rows = set(map(str, filled))
    return _gap_at_the_ends(sorted({*by_day, *with_rows}), by_day, with_rows)


def _gap_in_partitions(model: Source, sources: dict[str, Source]) -> Gap:
    """Articles are not counted by partition, so the rows of truth or `articles` stand for them."""
    whole = sources.get(TRUTH) or sources.get(ARTICLES)
    keys = shared_keys([whole, model]) if whole and whole.filled_files else []
    if not (whole and keys and has_keys(whole, keys)):
        return Gap(share=0)
    written: dict[str, str] = {}  # one spelling for each partition

    def name_of(file: SourceFile) -> str:
        name = name_by(keys, file.partition)
        return written.setdefault(padded(name), name)

    rows: Counter[str] = Counter()
    for file in whole.filled_files:
        rows[name_of(file)] += file.rows
    with_rows = set(map(name_of, model.filled_files))
    return _gap_at_the_ends(sorted({*rows, *with_rows}, key=padded), rows, with_rows)


def _gap_at_the_ends(in_order: list[str], sizes: Mapping[str, int], with_rows: set[str]) -> Gap:
    filled = [place for place, name in enumerate(in_order) if name in with_rows]
    if not filled:
        return Gap(share=1)
    before = sum(sizes[name] for name in in_order[: filled[0]])
    after = sum(sizes[name] for name in in_order[filled[-1] + 1 :])
    return Gap(
        share=(before + after) / sum(sizes.values()),
        starts=in_order[filled[0]] if before else None,
        ends=in_order[filled[-1]] if after else None,
    )
