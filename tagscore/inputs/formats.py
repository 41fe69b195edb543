"""Any supported file as batches of its own columns. Cells of text files stay text."""

import errno
import glob
import io
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs import csv_files, json_files
from tagscore.inputs.arrow_columns import follow, list_paths, split_path, to_series
from tagscore.inputs.columns import columns_in_use
from tagscore.inputs.files import File
from tagscore.inputs.rows import batch_rows, open_parquet
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import connect

SAMPLE_ROWS = 2000
_SAMPLE_CHARACTERS = 4_000_000


def read_file(
    file: File,
    scratch: Path,
    spec: Input | None = None,
    key: str = "",
    memory: int | None = None,
    only_a_sample: bool = False,
) -> Iterator[pl.DataFrame]:
    """With the `spec` at that key of the config, a path that it names becomes a column."""
    if file.format == "parquet":
        batches = _read_parquet(file.path, spec, only_a_sample)
        yield from islice(batches, 2) if only_a_sample else batches
        return
    memory = memory or Budget.of(None).per_worker
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        # For CSV, DuckDB reserves more than it touches, and `count_columns` keeps the real limit.
        connect(2 * memory if file.format == "csv" else memory, 1, scratch) as database,
    ):
        copy = Path(folder, "text")
        if not (first_line := _copy_as_plain_text(file, copy, only_a_sample)):
            return
        text = glob.escape(str(copy))
        try:
            if file.format == "csv":
                columns = csv_files.count_columns(file, first_line, memory)
                yield from csv_files.read_csv(file, text, database, spec, columns)
            else:
                yield from json_files.read_json(file.path, text, database, spec, key)
        except (duckdb.Error, OSError) as error:
            cause = _explain(error, file).replace(str(copy), file.name)
            raise InputError(f"{file.path} cannot be read. {cause}") from None


def _copy_as_plain_text(file: File, copy: Path, only_a_sample: bool) -> str:
    """Returns the first line that is not blank.

    DuckDB checks no gzip checksum, and reads mixed line ends only in a mode that also drops what
    follows a stray quote. Python's text mode has neither fault.
    """
    first_line = ""
    try:
        with (
            pa.input_stream(storage.open_file(file.path), compression=file.compression) as stream,
            io.TextIOWrapper(stream, encoding="utf-8-sig") as text,
            copy.open("w", encoding="utf-8") as plain,
        ):
            first_line = next((line for line in text if not line.isspace()), "")
            lines = chain([first_line], ("\n" if line.isspace() else line for line in text))
            plain.writelines(_first_records(lines) if only_a_sample else lines)
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20]
        raise InputError(f"{file.path} is not UTF-8, near {near!r:.200}. Save it so.") from None
    except OSError as error:
        if error.errno == errno.EACCES:
            raise InputError(f"{file.path} may not be read by this user. Allow it.") from None
        if error.errno or "AWS Error" in str(error):
            raise
        raise InputError(f"{file.path} is damaged: {error}. Write it again.") from None
    return first_line


def _first_records(lines: Iterable[str]) -> Iterator[str]:
    """Up to a line that does not end within quotes, if one comes soon."""
    characters = quotes = 0
    for number, line in enumerate(lines, 1):
        yield line
        characters, quotes = characters + len(line), quotes + line.count('"')
        filled = max(number / SAMPLE_ROWS, characters / _SAMPLE_CHARACTERS)
        if filled >= (1 if quotes % 2 == 0 else 2):
            return


def _read_parquet(path: str, spec: Input | None, only_a_sample: bool) -> Iterator[pl.DataFrame]:
    """The first batch is empty. A column that `spec` has no use for is not read, and is null."""
    with open_parquet(path, path) as parquet:
        names = parquet.schema_arrow.names
        places = (
            {name: split_path(name, names, path) for name in columns_in_use(spec)} if spec else {}
        )
        found = {name: place for name, place in places.items() if place}
        is_long = isinstance(spec, Pairs) and spec.layout != "wide"
        whole = [column for column, rest in found.values() if not rest] if is_long else names
        used = list(dict.fromkeys([*whole, *(column for column, _ in found.values())]))

        rows = min(batch_rows(parquet, used), SAMPLE_ROWS if only_a_sample else storage.BATCH_ROWS)
        empty = pa.record_batch(
            {each.name: pa.nulls(0, each.type) for each in parquet.schema_arrow}
        )
        for batch in chain([empty], parquet.iter_batches(rows, columns=used, use_threads=False)):
            columns = dict.fromkeys(names, pl.repeat(None, len(batch), eager=True))
            columns |= {name: to_series(name, batch[name]) for name in whole}
            yield pl.DataFrame(columns | _follow_paths(batch, found))


def _follow_paths(batch: Any, places: dict[str, tuple[str, str]]) -> dict[str, pl.Series]:
    """A column for each path, and empty ones for those beside it, so that messages name them."""
    beside: dict[str, pl.Series] = {}
    columns = {}
    for name, (column, path) in places.items():
        if path:
            offered = list_paths(column, batch[column].type)
            beside |= dict.fromkeys(offered, pl.repeat(None, len(batch), eager=True))
            if (values := follow(batch[column], path)) is not None:
                columns[name] = to_series(name, values)
    return beside | columns


def _explain(error: Exception, file: File) -> str:
    """DuckDB's account of the fault, without its advice on options that users cannot set."""
    text = str(error.__cause__ or error).split("Error: ", 1)[-1]
    for advice in ("Possible ", "Try ", "\n\n"):
        text = text.partition(advice)[0]
    cause = csv_files.RAGGED if "sniffing" in text else " ".join(text.split())[:400]
    return f"{cause}\n{csv_files.REMEDY if file.format == 'csv' else json_files.REMEDY}"
