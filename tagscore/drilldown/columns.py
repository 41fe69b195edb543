"""Which columns of `articles` are searched, and into which values or ranges each is cut."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ARTICLES, Config
from tagscore.configs.slices import SliceColumn
from tagscore.drilldown.sample import draw_sample, why_unreadable
from tagscore.inputs.columns import UNNAMED, columns_in_use, require_column
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import ATTRIBUTE
from tagscore.inputs.sources import Source
from tagscore.inputs.suspicions import is_named_like_an_id
from tagscore.inputs.values import Edges, UserColumn, range_names, round_edges
from tagscore.matching.slice_values import MOST_SLICE_VALUES
from tagscore.runtime.budget import MB, Budget

MOST_COLUMNS = 20
_BYTES_PER_COLUMN = 20 * MB
MOST_RANGES = 32
_FEW_NUMBERS = 10  # are values, and not cut into ranges
_FEW_PHRASES = 50  # are names, and more are free text
# One edge lies between each two of these quantiles.
_QUANTILES = [0.005, 0.015, 0.035, 0.075, *np.arange(0.15, 0.9, 0.1), 0.925, 0.965, 0.985, 0.995]


@dataclass(frozen=True)
class Searched:
    """An article's code in it is 0 for no value, and else its value's place in `values`, from 1."""

    column: SliceColumn
    values: list[str]  # the commonest or the latest first, or its ranges in order

    @property
    def attribute(self) -> str:
        return ATTRIBUTE + self.column.key

    def codes(self, values: pl.Series) -> pl.Series:
        """A value that the sample lacked gets the code after the last, which no group has."""
        places = values.cast(pl.Enum(self.values), strict=False).to_physical().cast(pl.UInt16)
        return (places + 1).fill_null(len(self.values) + 1).set(values.is_null(), 0)


class Choice(NamedTuple):
    searched: list[Searched]
    passed_over: dict[str, str]  # the reason for each column


def choose_columns(config: Config, inputs: Inputs, wanted: Sequence[str], budget: Budget) -> Choice:
    """Among the wanted ones, or else among all."""
    source = inputs.sources[ARTICLES]
    names = _candidates(config, source, wanted)
    _require_few(names, budget)
    passed_over = {name: why for name in names if (why := why_unreadable(source, name))}
    sample = draw_sample(inputs, [name for name in names if name not in passed_over])
    searched = []
    for name in (name for name in names if name not in passed_over):
        found = _cut(name, sample, config.date_format)
        if isinstance(found, str):
            passed_over[name] = found
        else:
            searched += found
    return Choice(searched, passed_over)


def _candidates(config: Config, source: Source, wanted: Sequence[str]) -> list[str]:
    """The ids, weights and clusters are no traits of an article, and neither are its tags."""
    assert config.articles
    by_spelling = {
        name.casefold(): name
        for file in reversed(source.filled_files)
        for name in [*source.columns[file.path], *file.partition]
    }
    offered = list(by_spelling.values())
    names = [require_column(name, offered, config.articles.place, "--column") for name in wanted]
    if not wanted:
        specs = [spec for spec in config.sources.values() if spec.origin == config.articles.origin]
        taken = [name for spec in specs for name in columns_in_use(spec)]
        own = {name.casefold() for name in [*taken, config.weight, config.cluster] if name}
        names = [name for name in offered if not (name.casefold() in own or UNNAMED.match(name))]
    return list(dict.fromkeys(names))


def _require_few(names: list[str], budget: Budget) -> None:
    limit = min(MOST_COLUMNS, budget.usable // _BYTES_PER_COLUMN)
    if len(names) > limit:
        needed = budget.setting_for(len(names) * _BYTES_PER_COLUMN)
        raise InputError(
            f"`articles` has {len(names):,} columns to search, and the limit is {limit}. Choose "
            f"some of {some(names, 8)}, each with --column, or in Python with `columns`."
            + (f" Or set {needed}." if len(names) <= MOST_COLUMNS else "")
        )


def _cut(name: str, sample: pl.DataFrame, date_format: str | None) -> list[Searched] | str:
    """The ways to search that column, or the reason why it is passed over."""
    rows = pl.DataFrame({"id": sample["article_id"], "text": sample.get_column(ATTRIBUTE + name)})
    texts = rows.unique()["text"]
    if len(texts) > rows["id"].n_unique():
        return "several values for one article"
    if texts.n_unique() < 2:
        return "one value"
    counts = texts.drop_nulls().value_counts().sort("count", "text", descending=[True, False])
    values = counts["text"]
    is_a_code = is_named_like_an_id(name) or values.str.contains(r"^0\d+$").any()
    if not is_a_code and (in_ranges := _cut_into_ranges(name, texts, date_format)):
        return in_ranges
    words = values.filter(values.cast(pl.Float64, strict=False).is_null())
    if not is_a_code and 0 < len(words) < _FEW_NUMBERS and len(values) > MOST_RANGES:
        return f'numbers, but also "{words[0][:40]}"'
    if len(values) > _FEW_PHRASES and values.str.count_matches(r"\S+").sum() > 3 * len(values):
        return "free text"
    if len(values) > min(MOST_SLICE_VALUES, len(texts) / 2):
        return "ids"
    return [Searched(SliceColumn(column=name), values.to_list())]


def _cut_into_ranges(name: str, texts: pl.Series, date_format: str | None) -> list[Searched]:
    """Empty unless the texts are all dates, or many different numbers."""

    def at(edges: Edges) -> list[Searched]:
        return [Searched(SliceColumn(column=name, bins=edges), range_names(edges))] if edges else []

    column = UserColumn(texts, "")
    with suppress(InputError):
        numbers = column.as_measure(is_date=False, pattern=None)
        numbers = numbers.filter(numbers.is_finite())
        return at(round_edges(_cuts(numbers))) if numbers.n_unique() > _FEW_NUMBERS else []
    with suppress(InputError):
        days = column.as_measure(is_date=True, pattern=date_format).drop_nulls()
        ranges = at(_cuts(days)[1:])
        if MOST_RANGES < days.n_unique() <= MOST_SLICE_VALUES:  # one bad day drowns in its range
            latest_first = days.unique().sort(descending=True).cast(pl.String).to_list()
            ranges.append(Searched(SliceColumn(column=name, by="day"), latest_first))
        return ranges
    return []


def _cuts(values: pl.Series) -> list[Any]:
    """All of them if they are few, and else those at `_QUANTILES`. They rise."""
    if values.n_unique() > MOST_RANGES:
        values = values.sort().gather([int(share * len(values)) for share in _QUANTILES])
    return values.unique().sort().to_list()
