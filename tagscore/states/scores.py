"""Every score of a model. Exact areas need them all in order, so they cannot be added up."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL
from tagscore.metrics.areas import AREA_SUMS, sum_areas
from tagscore.metrics.metric import fn, tp
from tagscore.shards.lineup import Lineup, ModelLineup
from tagscore.sql.database import Database
from tagscore.states.state import CustomState, ranked_models
from tagscore.states.stored import Settings, StoredState
from tagscore.states.totals import Totals

_BATCH_ROWS = 400_000


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    assert isinstance(lineup, ModelLineup)
    segments = lineup.shard.segments.select("segment", "day")
    with database.using(cells=lineup.scored_cells, topics=lineup.topics, segments=segments):
        database.write("states/scores", file)


def _merge(stored: StoredState, totals: Totals) -> pl.LazyFrame:
    """One row per topic, and one with a null topic for all cells at once.

    Each has its true and false cells, the sums behind its areas, and the model's range of scores.
    """
    topics = totals.topic_counts[stored.source].select(
        "topic", positives=tp + fn, negatives=totals.articles - tp - fn
    )
    with stored.reading(numbers=topics.select("topic").with_row_index("number")) as database:
        lowest, highest = database.read("merge/score_range").row(0)
        sums = sum_areas(database.stream("merge/scores", _BATCH_ROWS), topics.height)
    whole = topics.select(pl.lit(None, pl.String).alias("topic"), pl.exclude("topic").sum())
    areas = pl.concat([topics, whole]).hstack(sums)
    return areas.lazy().with_columns(
        model=pl.lit(stored.source),
        slice=pl.lit(ALL),
        slice_value=pl.lit(ALL),
        lowest_score=pl.lit(lowest, pl.Float64),
        highest_score=pl.lit(highest, pl.Float64),
    )


class ScoreRange(NamedTuple):
    lowest: float
    highest: float
    unscored_true: int  # true tags that have no score at all


def score_range(merged: pl.LazyFrame) -> ScoreRange | None:
    """From one model's merged scores. None if it scores no cell of the run."""
    whole = merged.filter(pl.col("topic").is_null()).collect().row(0, named=True)
    if whole["lowest_score"] is None:
        return None
    unscored_true = int(whole["positives"] - whole["scored_true"])
    return ScoreRange(whole["lowest_score"], whole["highest_score"], unscored_true)


SCORES = CustomState(
    name="scores",
    count=_count,
    merge=_merge,
    needed_for=ranked_models,
    without_predictions=dict.fromkeys(AREA_SUMS, 0),
)
