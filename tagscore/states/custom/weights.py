"""The articles' weights: their sum, and whether every judged article has a sound one.

Only a merge knows which days are judged, so a shard keeps each day's first fault for it to raise.
"""

from datetime import date
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config
from tagscore.inputs.rows import DAY, WEIGHT
from tagscore.matching.articles import JUDGED, UNJUDGED
from tagscore.matching.lineup import Lineup
from tagscore.matching.loaded import IS_SOUND_WEIGHT, MOST_WEIGHT
from tagscore.sql.database import Database
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState
from tagscore.states.store.counted import Settings, StoredState


class Weights(NamedTuple):
    """Of the judged days."""

    judged: float
    without_truth: float  # of the articles that would else be judged
    articles_without_truth: int  # that have any weight
    unweighted_articles: int  # of those without truth


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """One row per day for the judged articles, and one for those without truth."""
    shard, is_faulty = lineup.shard, ~IS_SOUND_WEIGHT
    counted = shard.attributes.with_columns(shard.day, shard.ids).filter(status=JUDGED)
    by_day = counted.group_by(DAY).agg(
        total=pl.col(WEIGHT).filter(IS_SOUND_WEIGHT).sum(), faults=is_faulty.sum().cast(pl.Int64)
    )
    first_faults = counted.filter(is_faulty).sort("article_id").unique(DAY, keep="first")
    first_faults = first_faults.select(DAY, "article_id", WEIGHT)
    by_day = by_day.join(first_faults, on=DAY, how="left", nulls_equal=True)

    has_weight = IS_SOUND_WEIGHT & (pl.col(WEIGHT) > 0)
    unjudged = shard.attributes.with_columns(shard.day).filter(status=UNJUDGED)
    others = unjudged.group_by(DAY).agg(
        without_truth=pl.col(WEIGHT).filter(has_weight).sum(),
        articles_without_truth=has_weight.sum().cast(pl.Int64),
        unweighted_articles=(~has_weight).sum().cast(pl.Int64),
    )
    pl.concat([by_day, others], how="diagonal").write_parquet(file)


def _combine(stored: StoredState, day: date, file: Path) -> None:
    """Its rows are few, so all are kept."""
    pl.read_parquet(stored.files, glob=False, hive_partitioning=False).write_parquet(file)


def _merge(stored: StoredState, totals: Totals) -> Weights:
    days = pl.read_parquet(stored.files, glob=False, hive_partitioning=False)
    days = days.filter(stored.days.include(days[DAY]))
    path, column = stored.need.settings["path"], stored.need.settings["column"]
    if faults := days["faults"].sum():
        first = days.drop_nulls("article_id").sort("article_id")
        article, weight = first.select("article_id", WEIGHT).row(0)
        others = f" ({faults:,} judged articles have such a fault)" if faults > 1 else ""
        remedy = f"Give each judged article a weight from 0 to {MOST_WEIGHT:g}"
        if weight is None and totals.true_tags["articles"].sum():
            remedy += ". If only a sample was audited, set population: truth"
        raise InputError(
            f'{path}: the "{column}" of the article "{article}" is '
            f"{'missing' if weight is None else weight}{others}. {remedy}."
        )
    total = float(days["total"].sum())
    if total < 1 / MOST_WEIGHT:
        amount = "next to 0" if total else "0"
        raise InputError(
            f'{path}: the "{column}" of every judged article is {amount}. Give them weights that '
            "say how many articles each stands for."
        )
    return Weights(total, *days.select(pl.sum(*Weights._fields[1:])).row())


def _names(config: Config) -> Settings:
    return {"path": config.sources[config.weighted_source].place, "column": config.weight}


WEIGHTS = CustomState(
    name="weights",
    count=_count,
    combine=_combine,
    merge=_merge,
    needed_for=lambda config, inputs: [config.weighted_source] if config.weight else [],
    settings=_names,
)
