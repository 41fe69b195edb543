"""How far truth's raters agree: on each topic, and on all cells at once."""

from typing import NamedTuple

import polars as pl

from tagscore.configs.model import Config
from tagscore.metrics.traits import agreement
from tagscore.results.table import derived_from
from tagscore.states.catalog import RATERS, VOTES
from tagscore.states.merge.totals import Totals

_SUMS = [pl.col(name) for name in ("ratings", "yes_ratings", "discord")]


class Agreement(NamedTuple):
    overall: float | None
    by_topic: pl.DataFrame  # topic, agreement


@derived_from(Config, Totals, VOTES, RATERS)
def raters_agreement(
    config: Config, totals: Totals, votes: pl.LazyFrame, raters: pl.LazyFrame
) -> Agreement | None:
    """A topic that only a minority ever gives has cells too, though it may not be in L."""
    if not config.rater:
        return None
    rows = votes.select("topic", "given", *_SUMS).collect()
    if not config.is_masked:  # then an article's raters have judged every topic
        topics = pl.concat([totals.vocabulary["topic"], rows.filter(pl.col("given") > 0)["topic"]])
        rows = topics.unique().to_frame().join(rows, on="topic", how="left").fill_null(0)
        rows = rows.with_columns(ratings=raters.select(pl.sum("ratings")).collect().item())
    overall = rows.select(agreement(*(each.sum() for each in _SUMS))).item()
    return Agreement(overall, rows.select("topic", agreement=agreement(*_SUMS)))
