"""A model's worst errors. The worst of a run are among the worst of its shards and days."""

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

import polars as pl

from tagscore.matching.lineup import Lineup
from tagscore.matching.lists import as_key, group_rows, least_of_lists
from tagscore.matching.model_lineup import ModelLineup
from tagscore.runtime.series import as_numpy, look_up
from tagscore.runtime.storage import BATCH_ROWS, scan_file, write_batches
from tagscore.sql.database import Database
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState, judged_models
from tagscore.states.store.counted import Settings, StoredState

_MILDNESS = pl.when("is_true").then("score").otherwise(-pl.col("score")).fill_null(float("-inf"))


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Keep the few worst per day, topic and kind: invented with the highest score, or missed with
    the lowest or none. Ties go by the hash of the id."""
    assert isinstance(lineup, ModelLineup)
    shard = lineup.shard
    errors = lineup.scored_cells.filter(pl.col("is_true") != pl.col("is_predicted"))
    errors = errors.cast({"score": pl.Float64}).with_columns(mildness=_MILDNESS)
    article = errors["article"].to_numpy()
    topic_and_kind = 2 * errors["topic"].to_numpy() + as_numpy(errors["is_true"])
    lists, rows = group_rows(look_up(as_key(shard.day), article), topic_and_kind)
    mildness = look_up(errors["mildness"].to_numpy(), rows)
    hashes = look_up(shard.hashes, look_up(article, rows))

    worst = errors[rows.take(least_of_lists(lists.starts, mildness, hashes, settings["most"]))]
    stored = worst.select(
        topic=shard.topic_names.gather(worst["topic"]),
        kind=pl.when("is_true").then(pl.lit("missed")).otherwise(pl.lit("invented")),
        article_id=shard.ids.gather(worst["article"]),
        score="score",
        mildness="mildness",
        hash=shard.hashes.take(worst["article"].to_numpy()),
        day=shard.day.gather(worst["article"]),
    )
    _write([stored], file)


def _write(batches: Iterable[pl.DataFrame], file: Path) -> None:
    write_batches(batches, file, compression="zstd", use_dictionary=False, write_statistics=False)


def _worst(stored: StoredState) -> Iterator[pl.DataFrame]:
    """The stored rows that are the worst of all, with their `position`."""
    values = {"first_day": stored.days.first, "last_day": stored.days.last, **stored.need.settings}
    with stored.database.using(stored=stored.files):
        yield from stored.database.stream("merge/worst_errors", BATCH_ROWS, **values)


def _combine(stored: StoredState, day: date, file: Path) -> None:
    _write((rows.drop("position") for rows in _worst(stored)), file)


def _merge(stored: StoredState, totals: Totals) -> pl.LazyFrame:
    """One row per topic, kind and position, with its article_id and score."""
    file = stored.new_file()
    write_batches((rows.drop("mildness", "hash", "day") for rows in _worst(stored)), file)
    return scan_file(file).with_columns(model=pl.lit(stored.source))


WORST_ERRORS = CustomState(
    name="worst_errors",
    count=_count,
    combine=_combine,
    merge=_merge,
    needed_for=lambda config, inputs: judged_models(config, inputs) if config.examples else [],
    settings=lambda config: {"most": config.examples.per_topic} if config.examples else {},
)
