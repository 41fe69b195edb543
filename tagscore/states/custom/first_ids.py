"""One id of each source, to show how its ids look. It is the one with the lowest hash."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from tagscore.matching.lineup import Lineup
from tagscore.runtime.storage import write_batches
from tagscore.sql.database import Database
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState, all_days
from tagscore.states.store.counted import Settings, StoredState


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    shard = lineup.shard
    is_present = lineup.presence["all_rows"].to_numpy() > 0
    lowest = shard.hashes[is_present].min(initial=2**64 - 1)
    first = np.flatnonzero(is_present & (shard.hashes == lowest))
    rows = pl.DataFrame({"article_id": shard.ids[first], "hash": shard.hashes[first]})
    write_batches([rows], file)


def _lowest(stored: StoredState) -> pl.DataFrame:
    ids = pl.read_parquet(stored.files, glob=False, hive_partitioning=False)
    return ids.sort("hash", "article_id").head(1)


def _combine(stored: StoredState, day: date, file: Path) -> None:
    write_batches([_lowest(stored)], file)


def _merge(stored: StoredState, totals: Totals) -> str | None:
    return next(iter(_lowest(stored)["article_id"]), None)


FIRST_IDS = CustomState(
    name="first_ids",
    count=_count,
    combine=_combine,
    merge=_merge,
    needed_for=lambda config, inputs: list(config.tag_sources),
    days=all_days,
)
