"""Any supported file as batches of its own columns. Cells of text files stay text."""

import glob
import json
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.inputs.columns import UNNAMED, find_column
from tagscore.inputs.listing import File
from tagscore.inputs.rows import open_parquet
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.sql.database import Database, connect

_BATCH_CELLS = 400_000
_RAGGED = (
    "Its rows differ in their number of cells (a row of spaces has one) or in their line ends, "
    'or a quote is left open or written as \\" instead of "".'
)
_REMEDIES = {
    "csv": "Save it as UTF-8, with the header on the first line, the same number of cells in "
    'every row, and "double quotes" around cells that hold a delimiter.',
    "json": "Save it as UTF-8 without a byte-order mark, with one JSON object on each line.",
}


def read_file(
    file: File, scratch: Path, spec: Input | None = None, memory: int | None = None
) -> Iterator[pl.DataFrame]:
    if file.format == "parquet":
        with open_parquet(file.path, file.path) as parquet:
            rows = max(1, _BATCH_CELLS // max(10, len(parquet.schema_arrow.names)))
            yield pl.DataFrame(parquet.schema_arrow.empty_table())
            yield from map(pl.DataFrame, parquet.iter_batches(rows, use_threads=False))
        return
    source = {
        "file": glob.escape(str(storage.local_copy(file.path, scratch))),
        "compression": "gzip" if file.name.lower().endswith(".gz") else "none",
    }
    with connect(memory or Budget.of(None).per_worker, 1, scratch) as database:
        try:
            if file.format == "csv":
                yield from _read_csv(file, source, database, spec)
            else:
                yield from _read_json(file, source, database, spec)
        except (duckdb.Error, OSError) as error:
            raise InputError(f"{file.path} cannot be read. {_explain(error, file)}") from None


def _explain(error: Exception, file: File) -> str:
    """DuckDB's account of the fault, without its advice on options that users cannot set."""
    text = str(error.__cause__ or error).partition("Error: ")[2]
    for advice in ("Possible ", "Try ", "\n\n"):
        text = text.partition(advice)[0]
    cause = _RAGGED if "sniffing" in text else " ".join(text.split())[:400]
    is_damaged = "gzip" in text.lower()
    return f"{cause}\n{'Write it again.' if is_damaged else _REMEDIES[file.format]}"


def _read_csv(
    file: File, source: dict[str, str], database: Database, spec: Input | None
) -> Iterator[pl.DataFrame]:
    header: dict[str, str] = {}
    rows = max(1, _BATCH_CELLS // max(20, database.width("inputs/csv", **source)))
    for batch in database.stream("inputs/csv", rows, **source):
        cells = batch.select(pl.all().str.strip_chars().replace("", None))
        cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
        if not header and cells.height:
            header, cells = _header(file, cells.row(0, named=True)), cells.slice(1)
        if header:
            cells = cells.rename(header)
            _refuse_repeated_header(file, cells)
            _refuse_swallowed_rows(file, cells, spec)
            yield cells


def _header(file: File, row: dict[str, str | None]) -> dict[str, str]:
    names = {key: name or f"Unnamed: {place}" for place, (key, name) in enumerate(row.items())}
    listed = list(names.values())
    if len(set(listed)) < len(listed):
        twice = next(name for name in listed if listed.count(name) > 1)
        raise InputError(f'{file.path} has two columns named "{twice}". Keep one.')
    if len(listed) == 1 and set(listed[0]) & set(",;\t|"):
        raise InputError(
            f'{file.path} does not split into columns under its first line, "{listed[0][:80]}". '
            f"{_RAGGED}\n{_REMEDIES['csv']}"
        )
    return names


def _refuse_repeated_header(file: File, cells: pl.DataFrame) -> None:
    named = [name for name in cells.columns if not UNNAMED.fullmatch(name)]
    for name in named:
        like_it = f'(?i)^\ufeff?"?{pl.escape_regex(name)}"?$'
        if (cells := cells.filter(cells[name].str.contains(like_it))).is_empty():
            return
    if len(named) > 1:
        raise InputError(f"{file.path} repeats its header among its rows. Remove that line.")


def _refuse_swallowed_rows(file: File, cells: pl.DataFrame, spec: Input | None) -> None:
    """Two stray quotes make valid CSV. A headline may span lines, but no id or topic does."""
    one_line = [spec.article] if spec else []
    if isinstance(spec, Pairs) and "\n" not in (spec.separator or ""):
        one_line.append(spec.topic)
    signs = dict.fromkeys(cells.columns, r"\n.*\t") if ".tsv" in file.name.lower() else {}
    signs |= {it: r"\n" for name in one_line if (it := find_column(name, cells.columns, file.path))}
    for name, sign in signs.items():
        for text in cells[name].filter(cells[name].str.contains(sign))[:1]:
            raise InputError(
                f"{file.path}: a quote makes one cell of several rows, starting with "
                f'"{text.splitlines()[0][:80]}". Close that quote on its own line, or remove it.'
            )


def _read_json(
    file: File, source: dict[str, str], database: Database, spec: Input | None
) -> Iterator[pl.DataFrame]:
    kinds = dict(database.read("inputs/json_keys", **source).rows())
    article = find_column(spec.article, kinds, file.path) if spec else None
    topic = score = None
    if isinstance(spec, Pairs) and spec.layout == "long":
        topic = find_column(spec.topic, kinds, file.path)
        if list(kinds) == [article]:  # Spark omits the keys of null values
            topic = spec.topic
    if topic and isinstance(spec, Predictions):
        score = find_column(spec.score or "score", kinds, file.path)
    lists = {"topics": topic, "scores": score if "ARRAY" in kinds.get(score, ()) else None}
    layouts = database.read("inputs/json_topics", topic=_pointer(topic), **source)
    if layouts["is_float"].any():
        raise InputError(
            f'{file.path}: "{topic}" holds floating-point numbers, which lose digits. Quote them.'
        )
    fields = sorted({name for names in layouts["fields"].drop_nulls() for name in names})
    keys = [key for key in kinds if key not in lists.values()]
    strays = [key for key in keys if topic and _stem(key) == _stem(topic)]
    for batch in database.stream(
        "inputs/json",
        max(1, _BATCH_CELLS // max(100, len(keys))),
        pointers=[_pointer(key) for key in keys] or ["/"],
        topic=_pointer(topic),
        score=_pointer(lists["scores"]),
        items=json.dumps([dict.fromkeys(fields, "VARCHAR") or "VARCHAR"]),
        **source,
    ):
        if not kinds:
            raise InputError(f"{file.path} holds no objects. {_REMEDIES['json']}")
        columns = {key: batch["cells"].list.get(place) for place, key in enumerate(keys)}
        for key in strays:
            if (columns[key].is_not_null() & batch["topics"].is_null()).any():
                raise InputError(
                    f'{file.path} has "{topic}" on some lines and "{key}" on others. Use one key.'
                )
        if article and "DOUBLE" in kinds[article]:  # to be refused like any float id
            columns[article] = columns[article].cast(pl.Float64, strict=False).fill_null(0)
        yield pl.DataFrame(columns | {key: batch[name] for name, key in lists.items() if key})


def _stem(key: str) -> str:
    return key.strip().casefold().removesuffix("s")


def _pointer(key: str | None) -> str:
    """A JSON pointer to a key, or else to nothing."""
    return "/" + ("\x01" if key is None else key.replace("~", "~0").replace("/", "~1"))
