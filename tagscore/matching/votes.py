"""From rows of truth that say yes or no, perhaps by several raters, to what holds of each pair."""

from typing import NamedTuple

import polars as pl

from tagscore.inputs.rows import IS_REJECTED, RATER
from tagscore.matching.lists import Flags
from tagscore.matching.numbering import Rows
from tagscore.matching.rules import Rules

yes, raters = pl.col("yes"), pl.col("raters")
IS_TRUE = 2 * yes > raters
IS_DECIDED = 2 * yes != raters  # under a mask, a tie is unlisted


class Votes(NamedTuple):
    # One row per pair of a judged article that any row names, in order: article, topic, its
    # `raters`, how many of them said `yes`, whether any row `is_rejected`, and whether one rater
    # has said both, so that it `is_disputed`. Without `rater` in the config, all rows are of one.
    pairs: pl.DataFrame
    # One row per article: its `raters`, and the `repeated_rows` in which one says yes again.
    articles: pl.DataFrame


def count_votes(
    rows: Rows, topics: int, is_judged: Flags, articles: pl.DataFrame, rules: Rules
) -> Votes:
    """A topic's number from `topics` on stands for none."""
    absent = {IS_REJECTED: pl.lit(False), RATER: pl.lit(None, pl.Categorical)}
    table = pl.DataFrame({"article": rows.article, "topic": rows.topic}).with_columns(**absent)
    table = table.with_columns(rows.votes).with_columns(pl.col(IS_REJECTED).fill_null(False))
    by_rater = (
        table.filter(pl.col("topic") < topics)
        .group_by("article", "topic", RATER)
        .agg(yes_rows=(~pl.col(IS_REJECTED)).sum(), is_rejected=pl.col(IS_REJECTED).any())
    )
    yes_rows, is_rejected = pl.col("yes_rows"), pl.col(IS_REJECTED)
    for counts in (
        table.select("article", RATER).drop_nulls().unique().group_by("article").len("raters"),
        by_rater.group_by("article").agg(repeated_rows=(yes_rows.clip(1) - 1).sum()),
    ):
        articles = articles.join(counts, on="article", how="left", maintain_order="left")
    articles = articles.fill_null(0)

    by_rater = by_rater.filter(pl.Series(is_judged).gather(by_rater["article"]))
    pairs = by_rater.group_by("article", "topic").agg(
        is_rejected.any(),
        raters=pl.len(),
        yes=(yes_rows > 0).sum(),
        is_disputed=((yes_rows > 0) & is_rejected).any(),
    )
    if not rules.by_majority:
        pairs = pairs.with_columns(
            raters=1, yes=yes.clip(0, 1), is_disputed=(yes > 0) & is_rejected
        )
        articles = articles.with_columns(pl.col("repeated_rows") * (raters <= 1))
    elif not rules.masked:  # a rater who does not give a topic is against it
        pairs = pairs.with_columns(articles["raters"].gather(pairs["article"]))
    return Votes(pairs.sort("article", "topic"), articles)
