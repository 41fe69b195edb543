"""Sets of texts, by which the sheets of `audits` are checked against the other inputs."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

import polars as pl

from tagscore.configs.model import TRUTH, Config
from tagscore.matching.lineup import Lineup
from tagscore.runtime.storage import write_batches
from tagscore.sql.database import Database
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState, all_days
from tagscore.states.store.counted import Settings, StoredState


def _distinct(stored: StoredState) -> pl.DataFrame:
    return pl.read_parquet(stored.files, glob=False, hive_partitioning=False).unique().sort("text")


def _combine(stored: StoredState, day: date, file: Path) -> None:
    write_batches([_distinct(stored)], file)


def _merge(stored: StoredState, totals: Totals) -> pl.Series:
    return _distinct(stored)["text"]


def _declare(name: str, sources: Callable[[Config], list[str]]) -> CustomState[pl.Series]:
    """Of the lineups' attribute of that name."""

    def count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
        write_batches([getattr(lineup, name).to_frame("text")], file)

    return CustomState(
        name=name,
        count=count,
        combine=_combine,
        merge=_merge,
        needed_for=lambda config, inputs: sources(config) if config.audits else [],
        days=all_days,
    )


STRAY_IDS = _declare("stray_ids", lambda config: [TRUTH])
MENTIONED_TOPICS = _declare("mentioned_topics", lambda config: list(config.predictions))
