"""Which value of a slice each article has."""

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import ALL, RECENT
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED, NO_VALUE
from tagscore.matching.segments import Segments, find_segments

MOST_SLICE_VALUES = 10_000
SLICE_NAME = ["slice", "slice_value"]
SLICE_NUMBER = "slice_number"  # stands for both of those columns


def segment_slice(
    articles: pl.DataFrame, name: str, attributes: list[str], is_limited: bool
) -> Segments:
    """The articles by slice, slice_value, day and status. The slice `all` has no attributes.

    If it `is_limited`, the judged ones may not have more values than a run can publish.
    """
    columns = dict.fromkeys(each for each in attributes if each != RECENT)
    segments = find_segments(articles.select(*columns, DAY, "status"))
    value = _slice_value(attributes) if attributes else pl.lit(ALL)
    rows = segments.rows.select(DAY, "status", slice=pl.lit(name), slice_value=value)
    if is_limited:
        require_few_values(name, rows.filter(status=JUDGED)["slice_value"].n_unique())
    return Segments(segments.by_article, rows)


def _slice_value(attributes: list[str]) -> pl.Expr:
    """In a cross, the separator within a value is escaped.

    Which windows a day lies in changes every night. So a cross with `recent` gives a pattern,
    like "%s/sport", which `in_window` fills in.
    """
    if len(attributes) == 1:
        return _value_of(attributes[0])
    escapes = {"\\": "\\\\", "/": "\\/"}
    if RECENT in attributes:
        escapes["%"] = "%%"
    parts = [
        pl.lit("%s") if name == RECENT else _value_of(name).str.replace_many(escapes)
        for name in attributes
    ]
    return pl.concat_str(parts, separator="/")


def in_window(patterns: pl.Expr, window: str) -> pl.Expr:
    """The values of a cross with `recent`, for one window."""
    return patterns.str.replace_many({"%s": window, "%%": "%"})


def _value_of(attribute: str) -> pl.Expr:
    return pl.col(attribute).fill_null(NO_VALUE)


def require_few_values(name: str, count: int) -> None:
    if count > MOST_SLICE_VALUES:
        raise InputError(
            f'slices: "{name}" has at least {count:,} values, and the limit is '
            f"{MOST_SLICE_VALUES:,}. Slice by a coarser column, numbers by `bins`, or a date "
            "`by: month`."
        )
