"""SQL over every published run of an output."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.outputs.store import published_files
from tagscore.results.catalog import TABLES
from tagscore.results.views import VIEWS
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import connect


def query_runs(output: str, sql: str) -> Iterator[pl.DataFrame]:
    """The result in batches, of which there is at least one."""
    files = published_files(output)
    if not files:
        raise InputError(f"There is no published run in {output}. Name the config's `output`.")
    budget = Budget.of(None)
    with (
        tempfile.TemporaryDirectory() as scratch,
        connect(budget.database, budget.cores, Path(scratch)) as database,
    ):
        if storage.is_remote(output):
            database.add_s3(storage.file_system(output))
        for name, table in TABLES.items():
            # The users' own columns take a look at every file to find, so only if need be.
            open_ended = table.open_ended and name in sql.lower()
            database.add_runs(name, files[name], table.schema, open_ended)
        for name, text in VIEWS.items():
            database.add_view(name, text)
        try:
            yield from database.ask(sql)
        except (duckdb.Error, OSError) as error:
            offer = f"Tables: {', '.join(TABLES)}.\nViews: {', '.join(VIEWS)}."
            hint = f"\n{offer}" if isinstance(error, duckdb.CatalogException) else ""
            raise InputError(f"The query failed. {error}{hint}") from None
