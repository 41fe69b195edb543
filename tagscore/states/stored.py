"""Adds up the shards' states over the days that belong to the run."""

import uuid
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from tagscore.runtime.run import Run
from tagscore.sql.database import Database
from tagscore.states.counting import States


class Adder:
    def __init__(self, run: Run, states: States, database: Database) -> None:
        self.run, self.states, self.database = run, states, database
        dates = run.config.dates
        self.days = {
            "first_day": (dates and dates.since) or date.min,
            "last_day": dates.last_day(run.as_of) if dates else date.max,
        }
        windows = dates.windows(run.as_of) if dates else {}
        schema = {"name": pl.String, "first_day": pl.Date}
        database.add_frames(windows=pl.DataFrame(list(windows.items()), schema, orient="row"))

    def use(self, state: str, *sources: str) -> None:
        """Make these sources' files the table `state` of the queries."""
        self.database.add_files("state", self.states.files(state, *sources))

    def read(self, query: str, **values: Any) -> pl.DataFrame:
        return _plain(self.database.read(f"merge/{query}", **self.days, **values).lazy()).collect()

    def write(self, query: str, **values: Any) -> Path:
        file = self.run.scratch / f"{uuid.uuid4().hex}.parquet"
        self.database.write(f"merge/{query}", file, **self.days, **values)
        return file

    def by_slice(
        self, state: str, models: list[str], keys: list[str], sums: list[str]
    ) -> pl.LazyFrame:
        self.use(state, *models)
        return self.read("add_slices", keys=["model", *keys], sums=sums).lazy()


def _plain(table: pl.LazyFrame) -> pl.LazyFrame:
    """DuckDB's sums arrive as decimals."""
    decimals = table.select(cs.decimal()).collect_schema()
    whole = [name for name, kind in decimals.items() if kind == pl.Decimal(38, 0)]
    return table.cast(dict.fromkeys(whole, pl.Int64)).cast({cs.decimal(): pl.Float64})
