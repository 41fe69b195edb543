"""Finds the whole days, or without `dates` the whole partitions, in which a source has no row.

coverage.py makes findings of them.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.days import Calendar
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.partitions import has_keys, name_by, padded, shared_keys
from tagscore.inputs.rows import DAY, SourceFile
from tagscore.inputs.sources import Source
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.table import derived_from
from tagscore.states.merge.totals import Tallies, Totals

_UNLIKELY = 0.01


@dataclass(frozen=True)
class Gap:
    """If the model has no rows at all, it has only a share."""

    share: float  # of its articles
    starts: str | None = None  # the first part with rows, if there is a gap before it
    ends: str | None = None  # likewise the last
    holes: list[tuple[str, str]] = field(default_factory=list)  # between those: first and last part

    @property
    def places(self) -> str:
        """As in "before 2026-03-05 or for 2026-03-09"."""
        holes = (" to ".join(dict.fromkeys(hole)) for hole in self.holes)
        places = {"before": self.starts, "for": self.holes and some(holes, 3), "after": self.ends}
        named = [f"{word} {place}" for word, place in places.items() if place]
        return " or ".join(named) or "for this run's articles"


class _Part(NamedTuple):
    """A day or a partition."""

    name: str
    articles: float
    labelled: float  # where truth has nothing either, there may have been nothing to tag
    has_rows: bool  # of the source


@derived_from(Config, Inputs, Totals)
def gaps_by_model(config: Config, inputs: Inputs, totals: Totals) -> dict[str, Gap]:
    """Those that are large enough to distort a model's numbers."""
    gaps = {}
    for model in config.predictions:
        judged = totals.tallies.judged(inputs.calendar.judged_for(model))
        answered = judged.total(model, "articles")
        if judged.articles - answered <= LARGE_SHARE * judged.articles:
            continue
        if config.dates:
            parts = _list_days(model, config, inputs.calendar, totals.tallies)
        else:
            parts = _list_partitions(inputs.sources[model], inputs.sources, judged.articles)
        if parts and (gap := _find_gap(parts, answered)).share > LARGE_SHARE:
            gaps[model] = gap
    return gaps


@derived_from(Config, Inputs, Totals)
def gap_in_truth(config: Config, inputs: Inputs, totals: Totals) -> Gap | None:
    """Where articles without truth are meant or left out, there is none."""
    if not (config.assumes_no_topics and config.dates):
        return None
    judged = totals.tallies.judged(inputs.calendar.judged)
    labelled = dict(judged.rows.filter(source=TRUTH).select(DAY, "articles").rows())
    parts = [
        _Part(str(day), size, size, has_rows=bool(labelled.get(day)))
        for day, size in judged.articles_by_day.rows()
    ]
    gap = _find_gap(parts, sum(labelled.values()))
    return gap if gap.share > LARGE_SHARE else None


def _list_days(model: str, config: Config, calendar: Calendar, tallies: Tallies) -> list[_Part]:
    """A row for an article that is only watched also shows that the model ran on that day."""
    watched = tallies.watched(calendar.watched_for(model)).rows
    with_rows = set(watched.filter(pl.col("articles") > 0, source=model)[DAY])
    judged = tallies.judged(calendar.judged_for(model))
    sizes = labelled = dict(judged.articles_by_day.rows())
    if config.truth:
        labelled = dict(judged.rows.filter(source=TRUTH).select(DAY, "articles").rows())
    return [
        _Part(str(day), sizes.get(day, 0), labelled.get(day, 0), day in with_rows)
        for day in sorted({*sizes, *with_rows})
    ]


def _list_partitions(model: Source, sources: dict[str, Source], articles: int) -> list[_Part]:
    """Articles are not counted by partition, so they are shared out as truth's rows are."""
    whole = sources.get(TRUTH) or sources.get(ARTICLES)
    keys = shared_keys([whole, model]) if whole and whole.filled_files else []
    if not (whole and keys and has_keys(whole, keys)):
        return []
    written: dict[str, str] = {}  # one spelling for each partition

    def name_of(file: SourceFile) -> str:
        name = name_by(keys, file.partition)
        return written.setdefault(padded(name), name)

    rows: Counter[str] = Counter()
    for file in whole.filled_files:
        rows[name_of(file)] += file.rows
    with_rows, all_rows = set(map(name_of, model.filled_files)), rows.total()
    sizes = {name: rows[name] * articles / all_rows for name in {*rows, *with_rows}}
    return [
        _Part(name, sizes[name], sizes[name], name in with_rows)
        for name in sorted(sizes, key=padded)
    ]


def _find_gap(parts: list[_Part], answered: int) -> Gap:
    """The stretches without rows that chance does not explain."""
    filled = [place for place, part in enumerate(parts) if part.has_rows]
    if not filled:
        return Gap(share=1)
    first, last = filled[0], filled[-1]
    before, between, after = parts[:first], parts[first : last + 1], parts[last + 1 :]
    chance = _chance_of_no_row(between, answered)

    before, after = (end if chance ** _size(end) < _UNLIKELY else [] for end in (before, after))
    stretches = [
        list(each)
        for has_rows, each in groupby(between, lambda part: part.has_rows)
        if not has_rows
    ]
    holes = [  # any part could have begun one
        stretch
        for stretch in stretches
        if len(between) * chance ** sum(part.labelled for part in stretch) < _UNLIKELY
    ]
    return Gap(
        share=sum(map(_size, [before, *holes, after])) / _size(parts),
        starts=parts[first].name if before else None,
        ends=parts[last].name if after else None,
        holes=[(hole[0].name, hole[-1].name) for hole in holes],
    )


def _chance_of_no_row(parts: list[_Part], answered: int) -> float:
    """For one article, on a day when the model runs.

    A part with rows has at least one answered article, so only its others are evidence. The share
    in all parts counts as one more, and decides where every part has a single article.
    """
    filled = [part for part in parts if part.has_rows]
    overall = max(0, 1 - answered / max(1, _size(parts)))
    unanswered = max(0, _size(filled) - answered)
    return min(1, (unanswered + overall) / (sum(max(0, part.articles - 1) for part in filled) + 1))


def _size(parts: list[_Part]) -> float:
    return sum(part.articles for part in parts)
