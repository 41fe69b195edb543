"""Texts that a spreadsheet would run or rewrite. An apostrophe in front keeps them as they are."""

import polars as pl

FORMULA = r"\s*[=+\-@]|[\t\r]"  # at the start of a cell

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_MARK = r"[\s.,:/%$€£()+-]"
# All of a cell that it may take for a number, a date, a time or a flag.
_VALUE = (
    rf"(?i:{_MARK}*\d(\d|{_MARK}|[etz]|[ap]m)*"
    rf"|(\d+{_MARK}*{_MONTH}|{_MONTH}{_MARK}*\d)(\d|{_MARK})*|true|false)"
)
_SHORT_INTEGER = r"^'*(0|[1-9]\d{0,10})$"  # which it saves as it was


def is_at_risk(texts: pl.Expr) -> pl.Expr:
    """A text with apostrophes before such a one is too, so that taking one away is never wrong."""
    may_change = texts.str.contains(rf"^'*({FORMULA}|{_VALUE}$)")
    return may_change & ~texts.str.contains(_SHORT_INTEGER)


def guarded(texts: pl.Expr) -> pl.Expr:
    """For ids and topics, which have to come back."""
    return pl.when(is_at_risk(texts)).then("'" + texts).otherwise(texts)


def unguarded(texts: pl.Expr) -> pl.Expr:
    """Some spreadsheets save the apostrophe, and some do not."""
    return pl.when(is_at_risk(texts)).then(texts.str.strip_prefix("'")).otherwise(texts)


def without_formulas(texts: pl.Expr) -> pl.Expr:
    """For texts that are only read."""
    return texts.str.replace(f"^({FORMULA})", "'$1")
