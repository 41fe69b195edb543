"""The column of truth that says who gave a tag: the config's, or an unused one named like that."""

from collections.abc import Iterable

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Truth
from tagscore.inputs.columns import find_column
from tagscore.inputs.rows import RATER
from tagscore.inputs.suspicions import is_named_like_a_rater

# Our own column, where raters lie in a list: all of a row's, with those who gave no topic.
ALL_RATERS = "(all raters)"


def rater_column(names: Iterable[str], spec: Input, file: str = "") -> str | None:
    """An unused one is read only to see whether it differs within articles."""
    if not isinstance(spec, Truth):
        return None
    if spec.rater:
        return find_column(spec.rater, list(names), file)
    in_use = {name.casefold() for name in spec.columns}
    unused = [name for name in names if name.strip().casefold() not in in_use]
    if spec.layout == "wide":  # any other column is a topic
        unused = [name for name in unused if name.casefold() in map(str.casefold, spec.ignore)]
    return next(filter(is_named_like_a_rater, unused), None)


def rater_column_of(batch: pl.DataFrame, spec: Input, file: str) -> str | None:
    """An unused column of lists or objects is passed over."""
    name = rater_column(batch.columns, spec, file)
    if name and name.strip().casefold() not in map(str.casefold, spec.columns):
        return None if batch.schema[name].is_nested() else name
    return name


def require_raters(pairs: pl.DataFrame, spec: Truth, file: str) -> None:
    unsigned = pairs.filter(pl.col("topic").is_not_null(), pl.col(RATER).is_null())
    if unsigned.height:
        article, topic = unsigned["article_id", "topic"].row(0)
        raise InputError(
            f'{file}: "{spec.rater}" is empty for the topic "{topic}" of the article "{article}". '
            "Name its rater, or leave such rows out with truth.where."
        )
