"""The files that counting leaves in the cache, and how a merge reads them."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tagscore.inputs.days import Days
from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import Folds, Record
from tagscore.runtime.entries import Entry, fetch_each
from tagscore.shards.shard import Shard
from tagscore.sql.database import Database
from tagscore.states.store.folds import overlaps
from tagscore.states.store.names import JointNames

Settings = dict[str, Any]


class Need(Record):
    """A state that a run needs, for these sources."""

    state: str
    sources: list[str]
    settings: Settings
    is_weighted: bool

    def file_name(self, source: str) -> str:
        """Sources go by position, since a model's name may be any text."""
        return f"{self.state}.{self.sources.index(source)}"


@dataclass(frozen=True)
class CountedShard:
    folds_key: str  # in the manifest: a digest of the shard and the settings
    shard: Shard
    entry: Entry  # with a file for each need and source
    folds: Folds


@dataclass(frozen=True)
class Part:
    """The states of one shard, or of a block of them."""

    entry: Entry
    folds: list[Folds]  # of each of those shards


@dataclass(frozen=True)
class CountedShards:
    """Every shard of a run."""

    needs: list[Need]
    shards: list[CountedShard]
    parts: list[Part]  # which have each shard once, and are all that a merge reads

    @property
    def reused(self) -> int:
        """How many of them an earlier run had counted."""
        return sum(counted.entry.is_reused for counted in self.shards)

    @property
    def were_mostly_dealt(self) -> bool:
        """Whether most rows that this run counted had been dealt out to their shard."""
        new = [counted.shard for counted in self.shards if not counted.entry.is_reused]
        return sum(shard.dealt_rows for shard in new) > sum(shard.rows for shard in new) / 2

    def entries(self, days: Days) -> list[Entry]:
        """Those that may have rows of these days. There is always one, which gives the columns."""
        parts = [part for part in self.parts if any(overlaps(each, days) for each in part.folds)]
        return [part.entry for part in parts or self.parts[:1]]


@dataclass(frozen=True)
class StoredState:
    """One state of one source, with all that it takes to merge it."""

    need: Need
    source: str
    entries: list[Entry]  # of shards or blocks
    days: Days
    joint: JointNames  # of at least those entries
    database: Database
    budget: Budget
    scratch: Path

    @cached_property
    def files(self) -> list[Path]:
        """Verified, and on this machine. Each lies beside its entry's lists of names."""
        return fetch_each(self.entries, self.need.file_name(self.source), self.scratch)

    def new_file(self) -> Path:
        """A place for a result, in a folder of its own, in the scratch space."""
        return Path(tempfile.mkdtemp(dir=self.scratch), "rows.parquet")
