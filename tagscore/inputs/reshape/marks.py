"""Columns that nothing reads, and that mark a row as no answer: a failed call or a skipped task."""

from collections.abc import Iterable

import polars as pl
from pydantic import BaseModel

from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.inputs.suspicions import is_named_like_a_failure, is_named_like_a_skip
from tagscore.inputs.values import unnamed

NO_ANSWER = (
    "(no answer)"  # our own such column: under `list_text`, the path to the topics broke off
)
_UNMARKED = ["", "0", "0.0", "false", "no", "n", "none", "null", "nan", "[]", "{}"]


class Marks(BaseModel):
    """Of one such column in one file."""

    without_topics: int = 0  # articles that it marks
    with_topics: int = 0
    other_values: set[str] = set()  # by which a `where` keeps the rest


def is_a_mark(name: str, spec: Input) -> bool:
    if not isinstance(spec, Pairs) or spec.layout == "wide":
        return False
    is_named_so = is_named_like_a_failure if isinstance(spec, Predictions) else is_named_like_a_skip
    return is_named_so(name) and name.casefold() not in map(str.casefold, spec.columns)


def marking_columns(names: Iterable[str], spec: Input) -> list[str]:
    return [name for name in names if name == NO_ANSWER or is_a_mark(name, spec)]


def count_marks(column: pl.Series, ids: pl.Series, pairs: pl.DataFrame, marks: Marks) -> None:
    """Add a batch, whose rows have those ids and gave those pairs."""
    values = unnamed(column)
    if values.dtype == pl.List:
        values = values.list.drop_nulls().list.first()
    if values.dtype.is_nested():
        values = values.is_not_null().replace_strict({True: "an object", False: ""})
    texts = values.cast(pl.String, strict=False).fill_null("")
    is_marked = ~texts.str.to_lowercase().is_in(_UNMARKED)
    marked = ids.filter(is_marked).unique()
    with_topics = int(marked.is_in(pairs.drop_nulls("topic")["article_id"].implode()).sum())
    marks.with_topics += with_topics
    marks.without_topics += len(marked) - with_topics
    marks.other_values |= set(texts.filter(~is_marked).unique())
