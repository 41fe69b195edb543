"""The tables that show a model's errors: which topics it confuses, and its worst articles."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.example_columns import Examples
from tagscore.inputs.rows import ATTRIBUTE
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT, WHOLE
from tagscore.results.table import Table
from tagscore.states.catalog import ERROR_PAIRS
from tagscore.states.merge.totals import Totals

MOST_CONFUSIONS = 100_000  # per model


def _commonest_confusions(config: Config, totals: Totals, pairs: pl.LazyFrame) -> pl.LazyFrame:
    tables = [
        pairs.filter(model=model)
        .sort(-pl.col("articles"), "missed", "invented")
        .head(MOST_CONFUSIONS)
        for model in config.predictions
    ]
    return totals.with_names(totals.with_names(pl.concat(tables), "missed"), "invented")


CONFUSIONS = Table(
    name="confusions",
    key={
        **columns.MODEL,
        "missed": (TEXT, "The topic that is true but not predicted."),
        "invented": (TEXT, "The topic that is predicted but not true."),
    },
    values={
        "articles": (WHOLE, "The articles with both errors."),
        "missed_name": (TEXT, "The missed topic's name."),
        "invented_name": (TEXT, "The invented topic's name."),
    },
    reads=(Config, Totals, ERROR_PAIRS),
    derive=_commonest_confusions,
)


def _describe_examples(totals: Totals, examples: Examples) -> pl.LazyFrame | None:
    if examples.rows is None:
        return None
    return totals.with_names(examples.rows).rename(_published_name)


def _published_name(column: str) -> str:
    """A column of `articles` gives way to one of ours."""
    if not column.startswith(ATTRIBUTE):
        return column
    name = column.removeprefix(ATTRIBUTE)
    return f"article_{name}" if name.lower() in EXAMPLES.columns else name


EXAMPLES = Table(
    name="examples",
    key={
        **columns.MODEL,
        **columns.TOPIC,
        "kind": (TEXT, "`missed` or `invented`."),
        "article_id": (TEXT, "The article."),
    },
    values={
        **columns.TOPIC_NAME,
        "position": (WHOLE, "1 for the worst of its topic and kind."),
        "score": (NUMBER, "Null if the model gave none."),
    },
    open_ended=True,
    reads=(Totals, Examples),
    derive=_describe_examples,
)
