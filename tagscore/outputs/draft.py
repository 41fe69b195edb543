"""A run's tables as files in scratch space, before anyone else can see them."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tagscore.results.table import TABLES, conform
from tagscore.runtime import storage
from tagscore.runtime.run import Run


@dataclass(frozen=True)
class Draft:
    run: Run

    @property
    def folder(self) -> Path:
        return self.run.scratch / "draft"

    def write(self, name: str, rows: pl.DataFrame | pl.LazyFrame | None, *extra: str) -> None:
        """A table without rows is written too, so that dashboards always find it."""
        run = self.run
        table = pl.LazyFrame(schema=TABLES[name].schema) if rows is None else rows.lazy()
        table = table.with_columns(
            run_id=pl.lit(run.id), name=pl.lit(run.config.name), as_of=pl.lit(run.as_of)
        )
        self.folder.mkdir(exist_ok=True)
        conform(name, table, list(extra)).sink_parquet(self.folder / f"{name}.parquet")

    def scan(self, name: str) -> pl.LazyFrame:
        return storage.scan_file(self.folder / f"{name}.parquet")

    def whole(self, name: str) -> pl.LazyFrame:
        """A sliced table's rows for the whole population."""
        return self.scan(name).filter(slice="all")
