"""Any supported file as batches of its own columns. Cells of text files stay text."""

import glob
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input
from tagscore.inputs import csv_files, json_files
from tagscore.inputs.columns import BATCH_CELLS
from tagscore.inputs.listing import File
from tagscore.inputs.rows import open_parquet
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import connect


def read_file(
    file: File, scratch: Path, spec: Input | None = None, memory: int | None = None
) -> Iterator[pl.DataFrame]:
    """With `spec`, the columns that it names get the checks and the types that they need."""
    if file.format == "parquet":
        yield from _read_parquet(file.path)
        return
    location = {  # as the queries in sql/inputs take it
        "file": glob.escape(str(storage.local_copy(file.path, scratch))),
        "compression": "gzip" if file.name.lower().endswith(".gz") else "none",
    }
    read = csv_files.read_csv if file.format == "csv" else json_files.read_json
    with connect(memory or Budget.of(None).per_worker, 1, scratch) as database:
        try:
            yield from read(file, location, database, spec)
        except (duckdb.Error, OSError) as error:
            raise InputError(f"{file.path} cannot be read. {_explain(error, file)}") from None


def _read_parquet(path: str) -> Iterator[pl.DataFrame]:
    with open_parquet(path, path) as parquet:
        rows = max(1, BATCH_CELLS // max(10, len(parquet.schema_arrow.names)))
        yield pl.DataFrame(parquet.schema_arrow.empty_table())  # an empty file has columns too
        yield from map(pl.DataFrame, parquet.iter_batches(rows, use_threads=False))


def _explain(error: Exception, file: File) -> str:
    """DuckDB's account of the fault, without its advice on options that users cannot set."""
    text = str(error.__cause__ or error).partition("Error: ")[2]
    for advice in ("Possible ", "Try ", "\n\n"):
        text = text.partition(advice)[0]
    cause = csv_files.RAGGED if "sniffing" in text else " ".join(text.split())[:400]
    if "gzip" in text.lower():
        return f"{cause}\nWrite it again."
    return f"{cause}\n{csv_files.REMEDY if file.format == 'csv' else json_files.REMEDY}"
