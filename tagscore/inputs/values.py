"""The values of a user's column, turned into text, numbers and dates."""

import math
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise
from typing import TypeAlias

import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError

Ids: TypeAlias = "pl.Series | pa.Array | None"  # of the articles, row by row
Edges: TypeAlias = list[float] | list[date]  # rising

_MISSING = ["na", "n/a", "nan", "null", "none", "unknown", "-", "?"]  # for a number or a date
_FARTHEST_DAY = 90_000_000  # from 1970. Polars has no calendar much beyond that.
_PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}


def unnamed(column: pl.Series) -> pl.Series:
    """Polars takes a name like "^a$" or "*" for a pattern, even in the methods of a series."""
    return column.alias("")


def first_match(texts: pl.Series, pattern: str) -> str | None:
    """The first of the texts that holds the regular expression."""
    matches = unnamed(texts).filter(unnamed(texts).str.contains(pattern))
    return str(matches[0]) if len(matches) else None


def edge_text(edge: float | date) -> str:
    return str(edge).removesuffix(".0")


def range_names(edges: Edges) -> list[str]:
    """As in "< 100", "100 to < 400" and ">= 400"."""
    texts = [edge_text(edge) for edge in edges]
    between = [f"{start} to < {end}" for start, end in pairwise(texts)]
    return [f"< {texts[0]}", *between, f">= {texts[-1]}"]


def round_edges(cuts: list[float]) -> list[float]:
    """Between each two of these rising numbers, the roundest one that lies above the first."""
    edges = []
    for low, high in pairwise(dict.fromkeys(cuts)):
        top = math.floor(math.log10(max(abs(low), abs(high)))) + 1
        steps = (unit * 10.0**power for power in range(top, top - 15, -1) for unit in (5, 1))
        multiples = (float(f"{(low // step + 1) * step:.15g}") for step in steps)
        edges.append(next((edge for edge in multiples if low < edge <= high), high))
    return edges


class UserColumn:
    """A column of a user's file, which names itself and the article when a value is refused."""

    def __init__(self, column: pl.Series, file: str, ids: Ids = None) -> None:
        self._values, self._name = unnamed(column), column.name
        self._file = file
        self._ids = ids

    def as_text(self) -> pl.Series:
        """An empty text is null."""
        try:
            texts = self._values.cast(pl.String)
        except pl.exceptions.PolarsError:
            raise InputError(
                f'{self._file}: the column "{self._name}" holds {self._values.dtype}, which does '
                "not read as text. Store it as text or integers."
            ) from None
        return texts.replace("", None) if (texts == "").any() else texts

    def as_name(self) -> pl.Series:
        """Ids or topics. A decimal without a fraction is its integer."""
        if self._values.dtype.is_float() and self._values.count():
            raise InputError(
                f'{self._file}: the column "{self._name}" holds floating-point numbers, which lose '
                "digits and would not match the same id as text. Store it as integers or text."
            )
        if self._values.dtype.is_decimal():
            return self.as_text().str.replace(r"\.0+$", "")
        return self.as_text()

    def as_rater(self) -> pl.Series:
        """Any text will do that tells raters apart."""
        if self._values.dtype == pl.Binary:
            return self._values.bin.encode("hex")
        values = self._values.to_physical() if self._values.dtype.is_temporal() else self._values
        return UserColumn(values.alias(self._name), self._file).as_text()

    def as_condition(self) -> pl.Series:
        """As `where` and `positive_if` compare it: as text, which is never null."""
        return (self.as_text() if self._values.dtype.is_float() else self.as_name()).fill_null("")

    def as_number(self) -> pl.Series:
        """Floats keep their width. Text may have a decimal comma, or be true or false."""
        if self._values.dtype.is_float():
            return self._values
        if self._values.dtype.is_integer() or self._values.dtype == pl.Boolean:
            return self._values.cast(pl.Float64)
        text = self.as_text().str.strip_chars().replace("", None)
        numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if numbers.null_count() > text.null_count():
            flags = {"true": 1.0, "false": 0.0}
            numbers = numbers.fill_null(text.str.to_lowercase().replace_strict(flags, default=None))
        self._refuse_unparsed(text, numbers, "a number. Correct that value")
        return numbers

    def as_threshold(self) -> pl.Series:
        """Through its text, so that a float32 0.7 is the 0.7 that was meant."""
        return UserColumn(self.as_text().alias(self._name), self._file).as_number()

    def as_amount(self) -> pl.Series:
        """Unlike a score, a weight or a length may be in the thousands, with its digits grouped.

        A point is taken for the decimal one, unless there are decimal commas beside it.
        """
        if self._values.dtype == pl.String:
            marks = ",." if first_match(self._values, ",") else ","
            self.refuse(
                self._values.str.contains(rf"^\s*[1-9]\d{{0,2}}[{marks}]\d{{3}}\s*$"),
                "which may have decimals or be in the thousands. Write numbers with a decimal "
                "point and no grouped digits.",
            )
        return self.as_number().cast(pl.Float64)

    def as_date(self, pattern: str | None = None) -> pl.Series:
        """By that strptime pattern, or else like 2026-03-01. A timestamp keeps its time zone."""
        if self._values.dtype in (pl.Date, pl.Datetime):
            self._refuse_far_dates()
            return self._values.dt.date()
        text = self.as_text()
        digits = text.str.replace(r"^(\d{4})-?(\d\d)-?(\d\d)([T ].*)?$", "${1}-${2}-${3}")
        dates = _iso_dates(digits)
        wanted = 'a date like 2026-03-01. Name its spelling, as in dates.format: "%d.%m.%Y"'
        if pattern:
            distinct = text.drop_nulls().unique()
            parsed = pl.Series([parse_date(value, pattern) for value in distinct], dtype=pl.Date)
            dates = text.replace_strict(distinct, parsed, return_dtype=pl.Date).fill_null(dates)
            wanted = f'a date in the dates.format "{pattern}". Correct one of them'
        self._refuse_unparsed(text, dates, wanted)
        return dates

    def as_period(self, period: str, pattern: str | None) -> pl.Series:
        return self.as_measure(True, pattern).dt.strftime(_PERIODS[period])

    def as_range(self, edges: Edges, pattern: str | None) -> pl.Series:
        """The one of `range_names` that each value lies in."""
        values = self.as_measure(isinstance(edges[0], date), pattern)
        places = pl.Series(edges, dtype=values.dtype).search_sorted(values, side="right")
        return pl.Series(range_names(edges)).gather(places.set(values.is_null(), None))

    def as_measure(self, is_date: bool, pattern: str | None) -> pl.Series:
        """Dates or numbers, of which some may be missing. A float32 0.7 stays 0.7."""
        values = self._values
        if values.dtype in (pl.String, pl.Float32):
            text = self.as_text().str.strip_chars()
            values = text.set(text.str.to_lowercase().is_in(_MISSING).fill_null(False), None)
        column = UserColumn(values.alias(self._name), self._file, self._ids)
        return column.as_date(pattern) if is_date else column.as_amount().fill_nan(None)

    def refuse(self, is_faulty: pl.Series, words: str) -> None:
        """Raise for the first such value, if there is one. The words go on after it."""
        rows = is_faulty.arg_true()
        if len(rows):
            raise self.fault(rows[0], words)

    def fault(self, row: int, words: str) -> InputError:
        value = str(self._values[row : row + 1].to_list()[0])[:80]
        article = "" if self._ids is None else f' for the article "{self._ids[row]}"'
        return InputError(
            f'{self._file}: the column "{self._name}" holds "{value}"{article}, {words}'
        )

    def _refuse_far_dates(self) -> None:
        """Such as a warehouse's `infinity`. They cannot be printed, so their number is shown."""
        days = self._values.cast(pl.Date, strict=False).to_physical()
        is_near = days.is_between(-_FARTHEST_DAY, _FARTHEST_DAY)
        UserColumn(self._values.to_physical().alias(self._name), self._file, self._ids).refuse(
            self._values.is_not_null() & ~is_near.fill_null(False),
            "which stands for no date of the calendar. Correct it, or leave it empty.",
        )

    def _refuse_unparsed(self, text: pl.Series, parsed: pl.Series, wanted: str) -> None:
        if parsed.null_count() > text.null_count():
            self.refuse(parsed.is_null() & text.is_not_null(), f"which is not {wanted}.")


def _iso_dates(text: pl.Series) -> pl.Series:
    """Null for any other text, such as one whose year has two digits."""
    dates = text.str.to_date("%Y-%m-%d", strict=False)
    return dates.set(~text.str.contains(r"^\d{4}-").fill_null(True), None)


def parse_date(text: str, pattern: str) -> date | None:
    """Python's, since Polars would move a time with an offset to UTC, and so to another day."""
    with suppress(ValueError):
        return datetime.strptime(text, pattern).date()
    return None


def read_dates(
    columns: list[pl.Series], pattern: str | None, file: str, ids: Ids = None
) -> pl.Series:
    """Articles' days, from one column, or from those of the year, the month and the day."""
    if len(columns) == 1:
        dates = UserColumn(columns[0], file, ids).as_date(pattern)
    else:
        dates = _join_dates(columns, file, ids)
    is_far = ~dates.is_between(date.min, date.max)
    if is_far.any():
        shown = dates.cast(pl.String).alias("/".join(column.name for column in columns))
        UserColumn(shown, file, ids).refuse(
            is_far, "which lies outside the years 1 to 9999. Correct it, or leave it empty."
        )
    return dates


def _join_dates(columns: list[pl.Series], file: str, ids: Ids) -> pl.Series:
    year, month, day = (UserColumn(column, file, ids).as_name() for column in columns)
    text = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
    dates = _iso_dates(text)
    joined = UserColumn(text.alias("/".join(column.name for column in columns)), file, ids)
    joined.refuse(dates.is_null() & text.is_not_null(), "which is no date. Check dates.column.")
    return dates
