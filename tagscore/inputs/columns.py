"""Users' columns, found by name and turned into text, numbers and dates."""

import re
from collections.abc import Collection

import polars as pl

from tagscore.configs.errors import InputError, some

BATCH_CELLS = 400_000  # of a user's file, while it is converted
UNNAMED = re.compile(r"Unnamed: \d+")  # a column under an empty header cell
_PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}


def find_column(name: str, columns: Collection[str], file: str) -> str | None:
    """The column of that name, in any case."""
    if name in columns:
        return name
    alike = [column for column in columns if column.strip().casefold() == name.casefold()]
    if len(alike) > 1:
        raise InputError(f'{file} has several columns like "{name}": {some(alike)}. Keep one.')
    return alike[0] if alike else None


def require_column(name: str, columns: Collection[str], file: str, key: str) -> str:
    """The column of that name, or an error that points to `key` in the config."""
    found = find_column(name, columns, file)
    if found is None:
        remedy = f"Name the right one in the config, as {key}."
        if len(columns) == 1 or "Unnamed: 1" in columns:
            remedy += " If that is a title, remove it, to have the header on the first line."
        raise InputError(f'{file} has no column "{name}" (it has {some(columns, 12)}).\n{remedy}')
    return found


def first_match(texts: pl.Series, pattern: str) -> str | None:
    """The first of the texts that holds the regular expression."""
    matches = texts.filter(texts.str.contains(pattern))
    return str(matches[0]) if len(matches) else None


def as_name(column: pl.Series, file: str) -> pl.Series:
    """Ids or topics as their text. An empty text is null."""
    kind = column.dtype
    if kind.is_float() and column.null_count() < column.len():
        raise InputError(
            f'{file}: the column "{column.name}" holds floating-point numbers, which lose digits '
            "and would not match the same id as text. Store it as integers or text."
        )
    column = as_text(column, file)
    return column.replace("", None) if (column == "").any() else column


def as_text(column: pl.Series, file: str) -> pl.Series:
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise InputError(
            f'{file}: the column "{column.name}" holds {column.dtype}, which does not read as '
            "text. Store it as text or integers."
        ) from None


def as_number(column: pl.Series, file: str) -> pl.Series:
    """Floats keep their width. Text may have a decimal comma."""
    if column.dtype.is_float():
        return column
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        return column.cast(pl.Float64)
    text = as_text(column, file).str.strip_chars().replace("", None)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    _refuse_unparsed(text, numbers, file, "a number")
    return numbers


def as_weight(column: pl.Series, file: str) -> pl.Series:
    """Unlike a score, a weight may well be in the thousands, and have its digits grouped.

    A point is taken for the decimal one, unless there are decimal commas beside it.
    """
    if column.dtype == pl.String:
        marks = ",." if first_match(column, ",") else ","
        if found := first_match(column, rf"^\s*[1-9]\d{{0,2}}[{marks}]\d{{3}}\s*$"):
            raise InputError(
                f'{file}: the column "{column.name}" holds "{found}", which may have decimals or '
                "be in the thousands. Write weights with a decimal point and no grouped digits."
            )
    return as_number(column, file).cast(pl.Float64)


def as_flag_or_number(column: pl.Series, file: str) -> pl.Series:
    if column.dtype == pl.String:
        column = column.str.to_lowercase().replace({"true": "1", "false": "0"})
    return as_number(column, file)


def as_date(column: pl.Series, file: str) -> pl.Series:
    """A timestamp's date is the one in its own time zone."""
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    text = as_text(column, file).replace("", None)
    digits = text.str.replace(r"^(\d{4})-?(\d\d)-?(\d\d)([T ].*)?$", "${1}-${2}-${3}")
    dates = digits.str.to_date("%Y-%m-%d", strict=False)
    dates = dates.set(~digits.str.contains(r"^\d{4}-").fill_null(True), None)
    _refuse_unparsed(text, dates, file, "a date like 2026-03-01")
    return dates


def as_period(column: pl.Series, file: str, period: str) -> pl.Series:
    return as_date(column, file).dt.strftime(_PERIODS[period])


def _refuse_unparsed(text: pl.Series, parsed: pl.Series, file: str, wanted: str) -> None:
    if parsed.null_count() > text.null_count():
        found = text.filter(parsed.is_null()).drop_nulls()[0]
        raise InputError(
            f'{file}: the column "{text.name}" holds "{found[:80]}", which is not {wanted}. '
            "Correct that value, or remove the column if it is not meant to be read."
        )
