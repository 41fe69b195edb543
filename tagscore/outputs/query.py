"""SQL over every published run of an output, or over a folder of details."""

import tempfile
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.object_stores import is_remote
from tagscore.outputs import details
from tagscore.outputs.store import cut_among, published_files, reads_to_its_end
from tagscore.results.catalog import TABLES
from tagscore.results.views import VIEWS
from tagscore.runtime.budget import Budget
from tagscore.runtime.log import log
from tagscore.sql.database import Database, connect, query_text

Files = dict[str, list[str]]  # by table

_FAULTS_OF_THE_QUERY = (duckdb.ParserException, duckdb.BinderException, duckdb.ConversionException)
_MEND = "Restore it, or remove its run's folder."


def query_folder(folder: str, sql: str) -> Iterator[pl.DataFrame]:
    """The result in batches, of which there is at least one."""
    budget, ask = Budget.of(None), _ask_details if details.holds_details(folder) else _ask_runs
    with (
        tempfile.TemporaryDirectory() as scratch,
        connect(budget.database, budget.cores, Path(scratch)) as database,
    ):
        if is_remote(folder):
            database.add_store(folder)
        yield from ask(database, folder, sql)


def _ask_details(database: Database, folder: str, sql: str) -> Iterator[pl.DataFrame]:
    tables = details.list_tables(folder) | {"compared": [f"{folder}/{details.COMPARED}"]}
    try:
        with database.using(**tables):
            database.add_view("flips", query_text(details.FLIPS))
            yield from database.ask(sql)
    except (duckdb.Error, OSError) as error:
        hint = "Tables: articles, cells.\nViews: flips."
        raise InputError(f"The query failed. {error}\n{hint}") from None


def _ask_runs(database: Database, output: str, sql: str) -> Iterator[pl.DataFrame]:
    files = published_files(output)
    if not files:
        raise InputError(f"There is no published run in {output}. Name the config's `output`.")
    files = _without_cut_files(files, sql)
    for name, table in TABLES.items():
        # The users' own columns take a look at every file to find, so only if need be.
        open_ended = table.open_ended and name in sql.lower()
        database.add_runs(name, files.get(name, []), table.schema, open_ended)
    for name, text in VIEWS.items():
        database.add_view(name, text)
    try:
        yield from database.ask(sql)
    except (duckdb.Error, OSError) as error:
        raise InputError(f"The query failed. {error}{_hint(error, files, sql)}") from None


def _hint(error: Exception, files: Files, sql: str) -> str:
    if isinstance(error, duckdb.CatalogException):
        return f"\nTables: {', '.join(TABLES)}.\nViews: {', '.join(VIEWS)}."
    if isinstance(error, _FAULTS_OF_THE_QUERY):
        return ""
    read = (path for table in _tables_read(sql) for path in files.get(table, []))
    if damaged := next(filterfalse(reads_to_its_end, read), None):
        return f"\n{damaged} is damaged. {_MEND}"
    return ""


def _tables_read(sql: str) -> list[str]:
    """At least those that the query reads, itself or through views."""
    text = sql.lower()
    for name, view in reversed(VIEWS.items()):
        if name in text:
            text += view
    return [table for table in TABLES if table in text]


def _without_cut_files(files: Files, sql: str) -> Files:
    """To stay quick, it checks the tables that the query may read, and the others' first file.

    A run stays in `runs` if it can, or the views would show a run that it replaced.
    """
    read, cut = _tables_read(sql), []
    for table, paths in files.items():
        if table in read:
            cut += cut_among(paths)
        else:
            cut += takewhile(lambda path: cut_among([path]), paths)
    for file in cut:
        log.warning("%s is damaged, so its rows are left out. %s", file, _MEND)
    left_out = tuple(file.removesuffix("runs.parquet") for file in cut)  # that one is the whole run
    return {
        table: [path for path in paths if not path.startswith(left_out)]
        for table, paths in files.items()
    }
