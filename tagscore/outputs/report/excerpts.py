"""As much of a table as fits its share of the page."""

import json
from typing import Any

import polars as pl

Excerpt = dict[str, Any]  # `columns`, each a list; and `of`, how many rows there are in all


def excerpt(rows: pl.DataFrame, most_bytes: int, of: int | None = None) -> Excerpt:
    """The first rows. No text is ever cut, so long ones leave room for fewer rows."""
    of = rows.height if of is None else of
    rows = rows.with_columns(pl.col(pl.Date).cast(pl.String), _short(pl.col(pl.Float64)))
    while (size := len(as_script_data(rows.to_dict(as_series=False)))) > most_bytes and rows.height:
        rows = rows.head(int(rows.height * 0.95 * most_bytes / size))
    return {"columns": rows.to_dict(as_series=False), "of": of}


def _short(numbers: pl.Expr) -> pl.Expr:
    """Counts keep every digit, and other numbers more than are shown."""
    return (
        pl.when(numbers.abs() >= 1000)
        .then(numbers.round(2))
        .otherwise(numbers.round_sig_figs(6))
        .name.keep()
    )


def as_script_data(value: Any) -> str:
    """JSON in ASCII, in which no text can end the element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
