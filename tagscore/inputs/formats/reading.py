"""Any supported file as batches of its own columns. Cells of text files stay text."""

import errno
import glob
import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import columns_in_use
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats import csv_files, json_files
from tagscore.inputs.formats.arrow_columns import follow, list_paths, split_path, to_series
from tagscore.inputs.formats.parquet_files import batch_rows, open_parquet
from tagscore.inputs.formats.table_files import LoggedParquet
from tagscore.inputs.reshape.marks import marking_columns
from tagscore.inputs.reshape.nested_columns import Opener
from tagscore.inputs.reshape.raters import rater_column
from tagscore.object_stores import is_failure
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import connect_for_reading

SAMPLE_ROWS = 2000
_SAMPLE_CHARACTERS = 4_000_000
_FIRST_LINES = 20
_BLOCK = 1 << 20  # characters
_ONLY_SPACES = re.compile(r"\n[^\S\n]++(?=\n|\Z)")  # such a line would be a ragged row


# A batch, and those of its columns in use that hold lists or objects as JSON.
_Batch = tuple[pl.DataFrame, list[str]]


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
        batches = _read_parquet(file, spec, only_a_sample)
    else:
        memory = memory or Budget.of(None).per_worker
        batches = _read_text(file, scratch, spec, memory, only_a_sample)
    if spec is None:
        yield from (batch for batch, _ in batches)
        return
    opener, rows = Opener(spec, file.path, key), 0
    for batch, as_json in batches:
        if spec.numbered_rows:
            batch, rows = _numbered(batch, rows, spec, file, key), rows + batch.height
        yield from opener.open(batch, as_json)
    opener.require_all_found()


def _numbered(batch: pl.DataFrame, first: int, spec: Input, file: File, key: str) -> pl.DataFrame:
    if split_path(spec.article, batch.columns, file.path):
        raise InputError(f'{file.path} has ids in "{spec.article}". Remove {key}.numbered_rows.')
    return batch.hstack([pl.int_range(first, first + batch.height, eager=True).alias(spec.article)])


def _read_text(
    file: File, scratch: Path, spec: Input | None, memory: int, only_a_sample: bool
) -> Iterator[_Batch]:
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        # For CSV, DuckDB reserves more than it touches, and `count_columns` keeps the real limit.
        connect_for_reading(2 * memory if file.format == "csv" else memory) as database,
    ):
        copy = Path(folder, "text")
        keeps_blank_lines = bool(spec and spec.numbered_rows and spec.header)
        if not (first_lines := _copy_as_plain_text(file, copy, only_a_sample, keeps_blank_lines)):
            return
        text = glob.escape(str(copy))
        try:
            if file.format == "json":
                yield from json_files.read_json(file.path, text, database, spec)
            else:
                rows = csv_files.read_csv(file, text, database, spec, first_lines, memory)
                yield from ((batch, []) for batch in rows)
        except (duckdb.Error, OSError) as error:
            cause = _explain(error, file).replace(str(copy), file.name)
            raise InputError(f"{file.path} cannot be read. {cause}") from None


def _copy_as_plain_text(
    file: File, copy: Path, only_a_sample: bool, keeps_blank_lines: bool
) -> list[str]:
    """Returns its first lines. Blank ones at its start are left out, unless they are to be kept.

    DuckDB checks no gzip checksum, and reads mixed line ends only in a mode that also drops what
    follows a stray quote. Python's text mode has neither fault.
    """
    try:
        with (
            pa.input_stream(storage.open_file(file.path), compression=file.compression) as stream,
            io.TextIOWrapper(stream, encoding="utf-8-sig") as text,
            copy.open("w", encoding="utf-8") as plain,
        ):
            lines = text if keeps_blank_lines else dropwhile(str.isspace, text)
            first_lines = list(
                _first_records(lines) if only_a_sample else islice(lines, _FIRST_LINES)
            )
            block = "".join(first_lines)
            while block:
                plain.write(_ONLY_SPACES.sub("\n", f"\n{block}")[1:])
                block = "" if only_a_sample else text.read(_BLOCK) + text.readline()
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20]
        raise InputError(f"{file.path} is not UTF-8, near {near!r:.200}. Save it so.") from None
    except OSError as error:
        if error.errno == errno.EACCES:
            raise InputError(f"{file.path} may not be read by this user. Allow it.") from None
        if is_failure(error):
            raise
        raise InputError(f"{file.path} is damaged: {error}. Write it again.") from None
    return first_lines[:_FIRST_LINES]


def _first_records(lines: Iterable[str]) -> Iterator[str]:
    """Up to a line that does not end within quotes, if one comes soon."""
    characters = quotes = 0
    for number, line in enumerate(lines, 1):
        yield line
        characters, quotes = characters + len(line), quotes + line.count('"')
        filled = max(number / SAMPLE_ROWS, characters / _SAMPLE_CHARACTERS)
        if filled >= (1 if quotes % 2 == 0 else 2):
            return


def _read_parquet(file: File, spec: Input | None, only_a_sample: bool) -> Iterator[_Batch]:
    """The first batch is empty. A column that `spec` has no use for is not read, and is null."""
    path = file.path
    with open_parquet(file.location, path) as parquet:
        logged = LoggedParquet(parquet, file)
        schema = logged.schema
        empty = pa.record_batch({each.name: pa.nulls(0, each.type) for each in schema})
        in_use = columns_in_use(spec) if spec else {}
        places = {name: place for name in in_use if (place := split_path(name, schema.names, path))}
        as_json = sorted(_to_be_walked(empty, places, spec)) if spec else []
        places = {name: place for name, place in places.items() if place[0] not in as_json}
        whole = schema.names
        if isinstance(spec, Pairs) and spec.layout != "wide":
            plain = [
                column for column, rest in places.values() if not rest or _is_flat(empty[column])
            ]
            flat = [name for name in schema.names if _is_flat(empty[name])]
            raters = filter(None, [rater_column(flat, spec, path)])
            whole = [*plain, *as_json, *marking_columns(schema.names, spec), *raters]
        used = list(dict.fromkeys([*whole, *(column for column, _ in places.values())]))

        most_rows = SAMPLE_ROWS if only_a_sample else storage.BATCH_ROWS
        rows = min(batch_rows(parquet, logged.stored(used)), most_rows)
        batches = chain([empty], logged.read(rows, used))
        for batch in islice(batches, 2 if only_a_sample else None):
            columns = dict.fromkeys(schema.names, pl.repeat(None, len(batch), eager=True))
            columns |= {name: to_series(name, batch[name]) for name in whole}
            columns |= {name: _as_json(columns[name]) for name in as_json}
            yield (
                logged.without_deleted(pl.DataFrame(columns | _follow_paths(batch, places))),
                as_json,
            )


def _is_flat(values: Any) -> bool:
    return values is None or not pa.types.is_nested(values.type)


def _to_be_walked(empty: Any, places: dict[str, tuple[str, str]], spec: Input) -> set[str]:
    """The nested columns that are opened as JSON's are, which is far slower than Arrow's way.

    That serves only for paths to plain values, and for lists of topics with their scores.
    """
    roles, columns = columns_in_use(spec), set()
    has_texts = isinstance(spec, Pairs) and spec.layout == "list_text"
    topics = next((name for name in places if roles[name] == "topic"), "")
    for name, (column, path) in places.items():
        if _is_flat(empty[column]):
            continue
        found, inner = follow(empty[column], path), list_paths(column, empty[column].type)
        ends_in_objects = bool(path) and any(each.startswith(f"{column}.{path}.") for each in inner)
        is_beside_topics = not path or name.rpartition(".")[0] in (
            topics,
            topics.rpartition(".")[0],
        )
        needs_items = not _is_flat(found) and (roles[name] == "where" or not is_beside_topics)
        has_more = marking_columns(inner, spec) or rater_column(inner, spec)
        if has_texts or ends_in_objects or needs_items or has_more:
            columns.add(column)
    return columns


def _as_json(column: pl.Series) -> pl.Series:
    objects = column.alias("v").to_frame().to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")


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
