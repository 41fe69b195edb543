"""The slice values of a shard, and the segments that make each of them up."""

from datetime import date

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import ALL, RECENT
from tagscore.inputs.attributes import Slices
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import IS_WATCHED, JUDGED, NO_VALUE
from tagscore.matching.rules import Rules

MOST_SLICE_VALUES = 10_000
SLICE_NUMBER = "slice_number"  # stands for both of the columns in _NAME
_NAME = ["slice", "slice_value"]


class SliceValues:
    def __init__(self, segments: pl.DataFrame, rules: Rules, first_unfolded: date) -> None:
        counted = _slice_segments(segments.filter(status=JUDGED), rules.slices)
        for name, values in counted.group_by("slice").agg(pl.n_unique("slice_value")).rows():
            require_few_values(name, values)
        unfolded = segments.filter(IS_WATCHED, pl.col(DAY) >= first_unfolded)
        watched = _slice_segments(unfolded, rules.watched_slices)

        # One row per value, in text order: slice, slice_value. Its place is its number.
        whole = pl.DataFrame({"slice": [ALL], "slice_value": [ALL]})
        self.names = pl.concat([whole, counted[_NAME], watched[_NAME]]).unique().sort(_NAME)
        numbers = self.names.with_row_index(SLICE_NUMBER)
        self.number_of_all: int = numbers.filter(slice=ALL)[SLICE_NUMBER].item()

        # One row per segment and slice: segment, day, slice, slice_number.
        self.counted = counted.join(numbers, on=_NAME).drop("slice_value", "status")
        # Likewise with `status`, for the watched segments whose days are not folded.
        self.watched = watched.join(numbers, on=_NAME).drop("slice_value")


def _slice_segments(segments: pl.DataFrame, slices: Slices) -> pl.DataFrame:
    """One row per segment and slice: segment, day, slice, slice_value, status."""
    values = {ALL: pl.lit(ALL)} | {name: _slice_value(names) for name, names in slices.items()}
    return pl.concat(
        segments.with_columns(slice=pl.lit(name), slice_value=value).select(
            "segment", DAY, "slice", "slice_value", "status"
        )
        for name, value in values.items()
    )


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
            f"{MOST_SLICE_VALUES:,}. Slice by a coarser column, or a date `by: month`."
        )
