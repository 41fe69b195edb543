"""SQL over every published run of an output."""

import tempfile
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.outputs.store import cut_among, published_files
from tagscore.results.catalog import TABLES
from tagscore.results.views import VIEWS
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.runtime.log import log
from tagscore.sql.database import connect


def query_runs(output: str, sql: str) -> Iterator[pl.DataFrame]:
    """The result in batches, of which there is at least one."""
    files = published_files(output)
    if not files:
        raise InputError(f"There is no published run in {output}. Name the config's `output`.")
    files = _without_damaged_runs(files, sql)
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
            database.add_runs(name, files.get(name, []), table.schema, open_ended)
        for name, text in VIEWS.items():
            database.add_view(name, text)
        try:
            yield from database.ask(sql)
        except (duckdb.Error, OSError) as error:
            offer = f"Tables: {', '.join(TABLES)}.\nViews: {', '.join(VIEWS)}."
            hint = f"\n{offer}" if isinstance(error, duckdb.CatalogException) else ""
            raise InputError(f"The query failed. {error}{hint}") from None


def _without_damaged_runs(files: dict[str, list[str]], sql: str) -> dict[str, list[str]]:
    """To stay quick, it checks the tables that the query may read, and the others' first file."""
    text = sql.lower()
    for name, view in reversed(VIEWS.items()):
        if name in text:
            text += view
    damaged = []
    for table, paths in files.items():
        if table in text:
            damaged += cut_among(paths)
        else:
            damaged += takewhile(lambda path: cut_among([path]), paths)
    for file in damaged:
        log.warning(
            "%s is damaged, so that run is left out. Restore it, or remove its folder.", file
        )
    folders = tuple(f"{file.rpartition('/')[0]}/" for file in damaged)
    return {
        table: [path for path in paths if not path.startswith(folders)]
        for table, paths in files.items()
    }
