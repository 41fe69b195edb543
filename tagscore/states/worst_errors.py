"""A model's worst errors. The worst of a run are among the worst of its shards and days."""

from pathlib import Path

import numpy as np
import polars as pl

from tagscore.runtime.series import as_numpy, row_numbers, stable_order
from tagscore.runtime.storage import scan_file
from tagscore.shards.hashing import Numbers
from tagscore.shards.kernels import look_up
from tagscore.shards.lineup import Lineup, ModelLineup
from tagscore.sql.database import Database
from tagscore.states.state import CustomState, judged_models
from tagscore.states.stored import Settings, StoredState
from tagscore.states.totals import Totals

_MILDNESS = pl.when("is_true").then("score").otherwise(-pl.col("score")).fill_null(float("-inf"))


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Keep the few worst per day, topic and kind: invented with the highest score, or missed with
    the lowest or none. Ties go by the hash of the id."""
    assert isinstance(lineup, ModelLineup)
    shard = lineup.shard
    errors = lineup.scored_cells.filter(pl.col("is_true") != pl.col("is_predicted"))
    errors = errors.cast({"score": pl.Float64})
    article = errors["article"].to_numpy()

    order = stable_order(look_up(shard.hash_ranks, article))
    if errors["score"].is_not_null().any():
        by_hash = errors.select(row=row_numbers(errors.height), mildness=_MILDNESS)[order]
        order = by_hash.sort("mildness", maintain_order=True)["row"].to_numpy()
    topic_and_kind = 2 * errors["topic"].to_numpy() + as_numpy(errors["is_true"])
    groups = [topic_and_kind]
    if shard.day.n_unique() > 1:
        day = shard.day.to_physical().fill_null(0).to_numpy()  # an undated article has no errors
        groups.append(look_up(day.view(np.uint32), article))

    worst = errors[_first_few(order, groups, settings["most"])]
    worst.select(
        "score",
        day=shard.day.gather(worst["article"]),
        mildness=_MILDNESS,
        article_id=shard.ids.gather(worst["article"]),
        hash=shard.hashes.take(worst["article"].to_numpy()),
        topic=shard.topic_names.gather(worst["topic"]),
        kind=pl.when("is_true").then(pl.lit("missed")).otherwise(pl.lit("invented")),
    ).write_parquet(file)


def _first_few(order: Numbers, keys: list[Numbers], most: int) -> Numbers:
    """Of the rows in that order, up to `most` for each value of the keys."""
    for key in keys:
        order = look_up(order, stable_order(look_up(key, order)))
    is_early = np.arange(len(order)) < most
    for key in keys:
        in_order = look_up(key, order)
        is_early[most:] |= in_order[most:] != in_order[:-most]
    return order[is_early]


def _merge(stored: StoredState, totals: Totals) -> pl.LazyFrame:
    """One row per topic, kind and position, with its article_id and score."""
    file, days = stored.new_file(), {"first_day": stored.days.first, "last_day": stored.days.last}
    with stored.database.using(stored=stored.files):
        stored.database.write("merge/worst_errors", file, **days, **stored.settings)
    return scan_file(file).with_columns(model=pl.lit(stored.source))


WORST_ERRORS = CustomState(
    name="worst_errors",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: judged_models(config, inputs) if config.examples else [],
    settings=lambda config: {"most": config.examples.per_topic} if config.examples else {},
)
