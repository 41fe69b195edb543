"""The rows of the report's topic table, costliest first, as many as fit its share of the page."""

from typing import Any

import polars as pl
from jinja2.utils import htmlsafe_json_dumps

from tagscore.outputs.store import StoredRun
from tagscore.outputs.summary import ESTIMATED_COUNTS
from tagscore.results.errors import EXAMPLES

_MOST_ROWS = 3000
_MOST_BYTES = 2_500_000
_EXAMPLES = 3  # of each kind
_LONGEST_TEXT = 300


def topic_rows(run: StoredRun) -> list[dict[str, Any]]:
    numbers = ["support", "fn", "fp", "precision", "recall", "f1", "cost"]
    topics = (
        run.unsliced("topic_metrics")
        .with_columns(ESTIMATED_COUNTS)
        .select("model", "topic", "topic_name", *numbers)
        .sort(-pl.col("cost"), -pl.col("support"), "topic", "model")
        .head(_MOST_ROWS)
        .collect()
    )
    table = topics.join(
        _examples(run, topics), on=["model", "topic"], how="left", maintain_order="left"
    )
    table = table.with_columns(
        pl.col(pl.String).str.head(_LONGEST_TEXT), pl.col(pl.Float64).round(3)
    )

    rows, size = [], 0
    for row in table.iter_rows(named=True):
        size += len(htmlsafe_json_dumps(row))
        if size > _MOST_BYTES:
            break
        rows.append(row)
    return rows


def _examples(run: StoredRun, topics: pl.DataFrame) -> pl.DataFrame:
    """One row per model and topic of those given, with a list of its examples."""
    examples = run.scan("examples").filter(pl.col("position") <= _EXAMPLES)
    shown = pl.selectors.by_name(["article_id", *EXAMPLES.users_columns(examples)])
    about = pl.concat_str(shown.str.head(_LONGEST_TEXT), separator=" · ", ignore_nulls=True)
    about = about.str.head(_LONGEST_TEXT)
    example = pl.struct("kind", pl.col("score").round_sig_figs(3).cast(pl.String), about=about)
    return (
        examples.select("model", "topic", "kind", "position", example=example)
        .join(topics.lazy(), on=["model", "topic"], how="semi")
        .sort("kind", "position")
        .group_by("model", "topic")
        .agg(examples="example")
        .collect()
    )
