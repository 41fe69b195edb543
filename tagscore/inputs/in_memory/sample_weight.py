"""The Python API's `sample_weight` becomes a column of `articles`, as any other weight is."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.inputs.columns import require_column
from tagscore.inputs.values import UserColumn

_COLUMN = "sample_weight"


def weigh_rows(given: Any, rows: dict[str, int], articles: Any, folder: Path) -> dict[str, Any]:
    """The setting `articles`, with the weights added to its table if it has one.

    `rows` has the length of each list or matrix, and `folder` holds all that was in memory.
    """
    weights = _one_for_each_row(given, rows)
    section = articles if isinstance(articles, dict) else {"path": articles}
    if section.get("weight"):
        raise InputError("Both sample_weight and articles.weight give weights. Keep one.")
    if "sql" in section or "catalog" in section:
        raise _cannot_be_added("a query or a catalog's table")
    if section.get("path") is None:
        file = folder / "0" / "articles.parquet"
        weights.to_frame().with_row_index("article_id").write_parquet(file, mkdir=True)
        return {"path": file, "weight": _COLUMN}

    file = Path(section["path"])
    if not file.is_relative_to(folder):
        raise _cannot_be_added(str(file))
    table, name = pl.read_parquet(file), section.get("article", "article_id")
    column = require_column(name, table.columns, "articles", "articles.article")
    ids = UserColumn(table.get_column(column), "articles").as_name()
    row_numbers = pl.int_range(len(weights), eager=True).cast(pl.String)
    of_ids = ids.replace_strict(row_numbers, weights, default=None, return_dtype=pl.Float64)
    table.with_columns(of_ids.alias(_COLUMN)).write_parquet(file)
    return section | {"weight": _COLUMN}


def _cannot_be_added(place: str) -> InputError:
    return InputError(
        f"sample_weight cannot be added to {place}. Pass `articles` as a table in memory, or "
        "give it a column of weights and name that in articles.weight."
    )


def _one_for_each_row(given: Any, rows: dict[str, int]) -> pl.Series:
    if not rows:
        raise InputError(
            "sample_weight goes by the rows of lists or matrices. For tags with ids, give "
            "`articles` a column of weights, and name that in articles.weight."
        )
    try:
        weights = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight should be a list of numbers: {error}") from None
    name, count = next(iter(rows.items()))
    if weights.shape != (count,):
        raise InputError(
            f"{name} has {count:,} rows, but sample_weight has the shape {weights.shape}. Give it "
            "one number for each row."
        )
    return pl.Series(_COLUMN, weights)
