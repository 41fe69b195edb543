"""Any supported file as batches of its own columns. Cells of text files stay text."""

import glob
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.inputs import csv_files, json_files
from tagscore.inputs.columns import find_column
from tagscore.inputs.listing import File
from tagscore.inputs.rows import batch_rows, open_parquet
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import connect


def read_file(
    file: File, scratch: Path, spec: Input | None = None, memory: int | None = None
) -> Iterator[pl.DataFrame]:
    """With `spec`, the columns that it names get the checks and the types that they need."""
    if file.format == "parquet":
        yield from _read_parquet(file.path, spec)
        return
    memory = memory or Budget.of(None).per_worker
    local = storage.local_copy(file.path, scratch)
    # As the queries in sql/inputs take it.
    location = {"file": glob.escape(str(local)), "compression": file.compression or "none"}
    # For CSV, DuckDB reserves more than it touches, and `count_columns` keeps the real limit.
    with connect(2 * memory if file.format == "csv" else memory, 1, scratch) as database:
        try:
            if file.format == "csv":
                columns = csv_files.count_columns(file, local, memory)
                yield from csv_files.read_csv(file, location, database, spec, columns)
            else:
                yield from json_files.read_json(file, location, database, spec)
        except (duckdb.Error, OSError) as error:
            raise InputError(f"{file.path} cannot be read. {_explain(error, file)}") from None


def _read_parquet(path: str, spec: Input | None) -> Iterator[pl.DataFrame]:
    """A column that `spec` has no use for is not read, and comes as nulls."""
    with open_parquet(path, path) as parquet:
        names = parquet.schema_arrow.names
        used = _columns_in_use(names, spec, path)
        batches = parquet.iter_batches(batch_rows(parquet, used), columns=used, use_threads=False)
        empty = parquet.schema_arrow.empty_table().select(used)  # an empty file has columns too
        for batch in map(pl.DataFrame, chain([empty], batches)):
            unread = pl.repeat(None, batch.height, eager=True)
            columns = {column.name: column for column in batch}
            yield pl.DataFrame({name: columns.get(name, unread) for name in names})


def _columns_in_use(names: list[str], spec: Input | None, path: str) -> list[str]:
    if not isinstance(spec, Pairs) or spec.layout == "wide":
        return names
    wanted = [spec.article, spec.topic]
    if isinstance(spec, Predictions):
        wanted.append(spec.score or "score")
    found = {find_column(name, names, path) for name in wanted}
    return [name for name in names if name in found]


def _explain(error: Exception, file: File) -> str:
    """DuckDB's account of the fault, without its advice on options that users cannot set."""
    text = str(error.__cause__ or error).split("Error: ", 1)[-1]
    for advice in ("Possible ", "Try ", "\n\n"):
        text = text.partition(advice)[0]
    cause = csv_files.RAGGED if "sniffing" in text else " ".join(text.split())[:400]
    if re.search("gzip|zlib|compressed stream", text, re.IGNORECASE):
        return f"{cause}\nWrite it again."
    return f"{cause}\n{csv_files.REMEDY if file.format == 'csv' else json_files.REMEDY}"
