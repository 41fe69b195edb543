"""A model's worst errors. The worst of a run are among the worst of its shards and days."""

from pathlib import Path

import polars as pl

from tagscore.runtime.series import arg_sort
from tagscore.runtime.storage import scan_file
from tagscore.shards.lineup import Lineup, ModelLineup
from tagscore.sql.database import Database
from tagscore.states.state import CustomState, judged_models
from tagscore.states.stored import Settings, StoredState
from tagscore.states.totals import Totals


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Keep the few worst per day, topic and kind: invented with the highest score, or missed with
    the lowest or none. Ties go by the hash of the id."""
    assert isinstance(lineup, ModelLineup)
    shard, score = lineup.shard, pl.col("score").cast(pl.Float64)
    errors = lineup.scored_cells.filter(pl.col("is_true") != pl.col("is_predicted"))
    errors = errors[arg_sort(shard.hashes.take(errors["article"].to_numpy()))]
    errors = errors.select(
        "topic",
        "is_true",
        "article",
        score,
        day=shard.day.gather(errors["article"]),
        mildness=pl.when("is_true").then(score).otherwise(-score).fill_null(float("-inf")),
    )
    if errors["score"].is_not_null().any():
        errors = errors.sort("mildness", maintain_order=True)
    worst = errors.group_by("day", "topic", "is_true").head(settings["most"])
    worst.select(
        "day",
        "score",
        "mildness",
        article_id=shard.ids.gather(worst["article"]),
        hash=shard.hashes.take(worst["article"].to_numpy()),
        topic=shard.topic_names.gather(worst["topic"]),
        kind=pl.when("is_true").then(pl.lit("missed")).otherwise(pl.lit("invented")),
    ).write_parquet(file)


def _merge(stored: StoredState, totals: Totals) -> pl.LazyFrame:
    """One row per topic, kind and position, with its article_id and score."""
    file = stored.new_file()
    with stored.reading() as database:
        database.write("merge/worst_errors", file, **stored.settings)
    return scan_file(file).with_columns(model=pl.lit(stored.source))


WORST_ERRORS = CustomState(
    name="worst_errors",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: judged_models(config, inputs) if config.examples else [],
    settings=lambda config: {"most": config.examples.per_topic} if config.examples else {},
)
