"""One id of each source, to show how its ids look. It is the one with the lowest hash."""

from pathlib import Path

import numpy as np
import polars as pl

from tagscore.shards.lineup import Lineup
from tagscore.sql.database import Database
from tagscore.states.state import CustomState, all_days
from tagscore.states.stored import Settings, StoredState
from tagscore.states.totals import Totals


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    shard = lineup.shard
    present = np.flatnonzero(lineup.presence["all_rows"].to_numpy())
    hashes = shard.hashes.take(present)
    lowest = present[hashes == hashes.min(initial=2**64 - 1)]
    pl.DataFrame({"article_id": shard.ids[lowest], "hash": shard.hashes[lowest]}).write_parquet(
        file
    )


def _merge(stored: StoredState, totals: Totals) -> str | None:
    ids = pl.read_parquet(stored.files, glob=False, hive_partitioning=False)
    first: str | None = ids.sort("hash", "article_id").select(pl.first("article_id")).item()
    return first


FIRST_IDS = CustomState(
    name="first_ids",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: list(config.tag_sources),
    days=all_days,
)
