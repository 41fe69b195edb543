"""Every score of a model. Exact areas need them all in order, so they cannot be added up."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.rows import WEIGHT
from tagscore.matching.lineup import Lineup
from tagscore.matching.model_lineup import ModelLineup
from tagscore.metrics.metric import estimated_support, fn, tp
from tagscore.sql.database import Database
from tagscore.states.custom.areas import AREA_SUMS, sum_areas
from tagscore.states.custom.score_files import join_files, read_in_order, write_scores
from tagscore.states.merge.totals import Totals, for_every_topic
from tagscore.states.state import CustomState, ranked_models
from tagscore.states.store.counted import Settings, StoredState
from tagscore.states.store.names import narrow, write_names

_ROUNDING = 1e-12


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Areas come from every score, not from bins. Those would lose the order of scores that crowd
    together, as those of a saturated sigmoid do."""
    assert isinstance(lineup, ModelLineup)
    shard, cells = lineup.shard, lineup.scored_cells.drop_nulls("score")
    width = pl.Float64 if (lineup.pairs.bits > 32).any() else pl.Float32
    day = shard.day.gather(cells["article"])
    stored = cells.select(day, "topic", "is_true", pl.col("score").cast(width))
    if shard.rules.weighted:
        stored = stored.with_columns(shard.weight.gather(cells["article"]))
        stored = stored.filter(pl.col(WEIGHT) > 0)
    stored = stored.with_columns(topic=narrow(stored["topic"].to_numpy(), shard.topics.height))
    write_scores([stored.sort("score", descending=True)], file)


def _combine(stored: StoredState, day: date, file: Path) -> None:
    join_files(stored.files, stored.days, stored.joint.names["topics"]["topic"], day, file)


def _merge(stored: StoredState, totals: Totals) -> pl.LazyFrame:
    """One row per topic, and one with a null topic for all cells at once.

    Each has its true tags, the weight of its true and of its false cells, the sums behind its
    areas, and the model's range of scores.
    """
    counts, verified = totals.topic_counts[stored.source], totals.verified.get(stored.source)
    weight, positives = pl.lit(totals.weight_of(stored.source)), estimated_support
    if verified is not None:
        weight = pl.lit(for_every_topic(verified, totals.vocabulary)["estimated_cells"])
    negatives = pl.when(positives < weight * (1 - _ROUNDING)).then(weight - positives).otherwise(0)
    topics = counts.select("topic", true_tags=tp + fn, positives=positives, negatives=negatives)
    cells = read_in_order(_few_files(stored, topics["topic"]), stored.days, topics["topic"])
    sums = sum_areas(cells, topics.height + 1)
    # The cells of a topic outside L, which a model made up or truth only rejects, count only here.
    outside = sums["scored_false"][-2]
    if verified is not None:
        outside = verified.join(topics, on="topic", how="anti")["estimated_cells"].sum()
    whole = topics.select(pl.lit(None, pl.String).alias("topic"), pl.exclude("topic").sum())
    whole = whole.with_columns(pl.col("negatives") + outside)
    areas = pl.concat([topics, whole]).hstack(pl.concat([sums[:-2], sums[-1]]))
    return areas.lazy().with_columns(
        model=pl.lit(stored.source), slice=pl.lit(ALL), slice_value=pl.lit(ALL)
    )


def _few_files(stored: StoredState, vocabulary: pl.Series) -> list[Path]:
    """A merge holds some rows of each file. If they are too many, some are joined first."""
    budget, files = stored.budget, stored.files
    most = max(2, budget.per_worker // budget.sizes.per_score_file)
    while len(files) > most:
        joined = stored.new_file()
        join_files(files[:most], stored.days, vocabulary, None, joined)
        # A last name that no topic has stands for those that are made up.
        write_names("topics", vocabulary.clone().extend_constant("", 1).to_frame(), joined.parent)
        files = [*files[most:], joined]
    return files


class ScoreRange(NamedTuple):
    lowest: float
    highest: float
    unscored_true: int  # true tags that have no score at all; with weights, their share of the rows


def score_range(merged: pl.LazyFrame) -> ScoreRange | None:
    """From one model's merged scores. None if it scores no cell of the run."""
    whole = merged.filter(pl.col("topic").is_null()).collect().row(0, named=True)
    if whole["lowest_score"] is None:
        return None
    scored_share = whole["scored_true"] / whole["positives"] if whole["positives"] else 1
    unscored_true = round(whole["true_tags"] * (1 - scored_share))
    return ScoreRange(whole["lowest_score"], whole["highest_score"], unscored_true)


SCORES = CustomState(
    name="scores",
    count=_count,
    combine=_combine,
    merge=_merge,
    needed_for=ranked_models,
    without_predictions=dict.fromkeys(AREA_SUMS, 0),
)
