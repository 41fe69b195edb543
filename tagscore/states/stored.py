"""The files that counting leaves in the cache, and how a merge reads them."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from tagscore.inputs.days import Days
from tagscore.runtime.cache import Entry
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import Database

Settings = dict[str, Any]


class Need(BaseModel):
    """A state that a run needs, for these sources."""

    state: str
    sources: list[str]
    settings: Settings

    def file_name(self, source: str) -> str:
        """Sources go by position, since a model's name may be any text."""
        return f"{self.state}.{self.sources.index(source)}.parquet"


@dataclass(frozen=True)
class CountedShards:
    """Every shard of a run, as a cache entry with a file for each need and source."""

    needs: list[Need]
    entries: list[Entry]

    @property
    def reused(self) -> int:
        """How many of them an earlier run had counted."""
        return sum(entry.is_reused for entry in self.entries)

    def files(self, need: Need, source: str) -> list[Path]:
        return [entry.folder / need.file_name(source) for entry in self.entries]


@dataclass(frozen=True)
class StoredState:
    """One state of one source, with all that it takes to merge it."""

    source: str
    files: list[Path]  # one per shard, with a column `day`
    settings: Settings
    days: Days
    database: Database
    workspace: Workspace

    @contextmanager
    def reading(self, **tables: pl.DataFrame) -> Iterator[Database]:
        """A database with these tables, in which `stored` has the files' rows for `days`."""
        with self.database.using(all_days=self.files, **tables):
            self.database.run("merge/days", first_day=self.days.first, last_day=self.days.last)
            yield self.database

    def new_file(self) -> Path:
        """A place for a result, which lasts as long as the run."""
        return self.workspace.scratch / f"{uuid.uuid4().hex}.parquet"
