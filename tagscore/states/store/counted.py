"""The files that counting leaves in the cache, and how a merge reads them."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tagscore.inputs.days import Days
from tagscore.runtime.cache import Entry, Folds, Record
from tagscore.runtime.workspace import Workspace
from tagscore.shards.shard import Shard
from tagscore.sql.database import Database
from tagscore.states.store.days import overlaps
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
        return f"{self.state}.{self.sources.index(source)}.parquet"


@dataclass(frozen=True)
class CountedShard:
    folds_key: str  # in the manifest: a digest of the shard and the settings
    shard: Shard
    entry: Entry  # with a file for each need and source
    folds: Folds


@dataclass(frozen=True)
class Block:
    """The sums of some states over several shards."""

    entry: Entry
    shards: list[Entry]
    states: set[str]


@dataclass(frozen=True)
class CountedShards:
    """Every shard of a run."""

    needs: list[Need]
    shards: list[CountedShard]
    blocks: list[Block] = field(default_factory=list)

    @property
    def folders(self) -> list[Path]:
        entries = [shard.entry for shard in self.shards] + [block.entry for block in self.blocks]
        return [entry.folder for entry in entries]

    @property
    def reused(self) -> int:
        """How many of them an earlier run had counted."""
        return sum(counted.entry.is_reused for counted in self.shards)

    @property
    def were_mostly_dealt(self) -> bool:
        """Whether most rows that this run counted had been dealt out to their shard."""
        new = [counted.shard for counted in self.shards if not counted.entry.is_reused]
        return sum(shard.dealt_rows for shard in new) > sum(shard.rows for shard in new) / 2

    def files(self, need: Need, source: str, days: Days) -> list[Path]:
        """Those that may have rows of these days: of blocks, and of the shards that are in none.

        There is always one, which gives a merge its columns.
        """
        shards = [shard for shard in self.shards if overlaps(shard.folds, days)] or self.shards[:1]
        blocks = [block for block in self.blocks if need.state in block.states]
        block_of = {member.name: block.entry for block in blocks for member in block.shards}
        entries = [block_of.get(shard.entry.name, shard.entry) for shard in shards]
        folders = dict.fromkeys(entry.folder for entry in entries)
        return [folder / need.file_name(source) for folder in folders]


@dataclass(frozen=True)
class StoredState:
    """One state of one source, with all that it takes to merge it."""

    source: str
    files: list[Path]  # of shards or blocks, with a column `day`
    settings: Settings
    is_weighted: bool
    days: Days
    joint: JointNames  # of all shards and blocks
    database: Database
    workspace: Workspace

    def new_file(self) -> Path:
        """A place for a result, in a folder of its own, which lasts as long as the run."""
        return Path(tempfile.mkdtemp(dir=self.workspace.scratch), "rows.parquet")
