"""Any supported file as batches of its own columns. Cells of text files stay text."""

import glob
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.flows.read.columns import find_column
from tagscore.flows.read.listing import File
from tagscore.flows.read.parts import open_parquet
from tagscore.flows.runtime import storage
from tagscore.sql.database import connect

_BATCH_CELLS = 400_000
_READER_MEMORY = 200_000_000
_REMEDIES = {
    "csv": "Save it as UTF-8, with the header on the first line, the same number of cells in "
    'every row, and "double quotes" around cells that hold a delimiter.',
    "json": "Save it as UTF-8 without a byte-order mark, with one JSON object on each line.",
}


def read_file(file: File, scratch: Path, spec: Input | None = None) -> Iterator[pl.DataFrame]:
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
    try:
        if file.format == "csv":
            yield from _read_csv(file, source, scratch)
        else:
            yield from _read_json(file, source, scratch, spec)
    except (duckdb.Error, OSError) as error:
        if isinstance(error, OSError) and not isinstance(error.__cause__, duckdb.Error):
            raise
        raise InputError(
            f"{file.path} cannot be read. {_cause(error)}\n{_REMEDIES[file.format]}"
        ) from None


def _cause(error: Exception) -> str:
    """DuckDB's account of the fault, without its advice on options that users cannot set."""
    text = str(error.__cause__ or error).partition("Error: ")[2]
    if "sniffing" in text:
        return "Its rows differ in their number of cells or their line ends, or a quote is open."
    for advice in ("Possible ", "Try ", "\n\n"):
        text = text.partition(advice)[0]
    return " ".join(text.split())[:400]


def _read_csv(file: File, source: dict[str, str], scratch: Path) -> Iterator[pl.DataFrame]:
    header: dict[str, str] = {}
    with connect(_READER_MEMORY, 1, scratch) as database:
        for batch in database.stream("read/csv", _BATCH_CELLS // 20, **source):
            cells = batch.select(pl.all().str.strip_chars().replace("", None))
            cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
            if not header and cells.height:
                header, cells = _header(file, cells.row(0, named=True)), cells.slice(1)
            if header:
                yield cells.rename(header)


def _header(file: File, row: dict[str, str | None]) -> dict[str, str]:
    names = {key: name or f"Unnamed: {place}" for place, (key, name) in enumerate(row.items())}
    listed = list(names.values())
    if len(set(listed)) < len(listed):
        twice = next(name for name in listed if listed.count(name) > 1)
        raise InputError(f'{file.path} has two columns named "{twice}". Keep one.')
    if len(listed) == 1 and set(listed[0]) & set(",;\t|"):
        raise InputError(
            f'{file.path} does not split into columns under its first line, "{listed[0][:80]}": '
            f"the rows differ in their number of cells.\n{_REMEDIES['csv']}"
        )
    return names


def _read_json(
    file: File, source: dict[str, str], scratch: Path, spec: Input | None
) -> Iterator[pl.DataFrame]:
    with connect(_READER_MEMORY, 1, scratch) as database:
        fractions = dict(database.read("read/json_keys", **source).rows())
        article = topic = score = None
        if spec:
            article = find_column(spec.article, fractions, file.path)
        if isinstance(spec, Pairs) and spec.layout == "long":
            topic = find_column(spec.topic, fractions, file.path)
        if isinstance(spec, Predictions):
            score = find_column(spec.score or "score", fractions, file.path)
        keys = [key for key in fractions if not topic or key != score]
        for batch in database.stream(
            "read/json",
            max(1, _BATCH_CELLS // max(40, len(keys))),
            pointers=[_pointer(key) for key in keys] or ["/"],
            topic=_pointer(topic),
            score=_pointer(score),
            **source,
        ):
            columns = {key: batch["cells"].list.get(place) for place, key in enumerate(keys)}
            if not columns:
                raise InputError(f"{file.path} holds no objects. {_REMEDIES['json']}")
            if article and fractions[article]:
                columns[article] = columns[article].cast(pl.Float64, strict=False).fill_null(0)
            yield pl.DataFrame(columns | ({topic: batch["items"]} if topic else {}))


def _pointer(key: str | None) -> str:
    """A JSON pointer to a key, or else to nothing."""
    return "/" + ("\x01" if key is None else key.replace("~", "~0").replace("/", "~1"))
