"""A source's file, streamed as canonical rows: article_id, topic, score and attributes.

An attribute is something that is known of an article: its day, or a column to slice by.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel

from tagscore.configs.errors import InputError
from tagscore.inputs.columns import as_date, as_name, as_number, as_period, as_text
from tagscore.inputs.listing import Partition
from tagscore.runtime import storage
from tagscore.runtime.series import changes
from tagscore.runtime.storage import BATCH_ROWS

DAY = "day"
ATTRIBUTE = "."  # goes before a user's column name, so that it cannot clash with one of ours
_SCORE_BITS = {pl.Float16: 16, pl.Float32: 32, pl.Float64: 64}


class Column(BaseModel):
    """A column or partition key, and the period that its dates are cut to."""

    name: str
    period: str | None = None


class SourceFile(BaseModel):
    """One file of a source, and how to read it."""

    path: str  # the user's file
    parquet: str  # what is read: that same file, or its conversion
    stamp: str  # changes whenever what is read does
    partition: Partition
    rows: int
    columns: dict[str, Column]  # by canonical name

    @property
    def is_converted(self) -> bool:
        return self.parquet != self.path

    def only_ids(self) -> "SourceFile":
        """The same file, to be read without its other columns."""
        return self.model_copy(update={"columns": {"article_id": self.columns["article_id"]}})

    def identity(self) -> Any:
        """All that its rows depend on."""
        return self.path, self.stamp, self.partition, self.columns


@contextmanager
def open_parquet(path: str, shown_as: str, **options: Any) -> Iterator[Any]:
    """Tells a damaged file, which is an input error, from failing storage, which may recover."""
    try:
        with storage.open_file(path) as stream:
            yield pq.ParquetFile(
                stream,
                pre_buffer=False,
                buffer_size=1 << 20,
                page_checksum_verification=True,
                **options,
            )
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        code = getattr(error, "errno", None)
        if (code and code != errno.EACCES) or "AWS Error" in str(error):
            raise
        raise InputError(
            f"{shown_as} cannot be read as Parquet: {error}\n"
            "If it is cut off or still being written, write it again or set a `marker`."
        ) from None


@contextmanager
def unchanged(path: str, stamp: str) -> Iterator[None]:
    """Void whatever was read, errors too, if the file is no longer the one that was stamped."""
    try:
        yield
    finally:
        if storage.stamp(path) != stamp:
            raise OSError(errno.ESTALE, f"{path} changed while it was being read")


def read_rows(file: SourceFile) -> Iterator[pl.DataFrame]:
    """A file's rows in batches, with a column for each of `file.columns`.

    Scores become 64-bit floats, and a column `bits` keeps the width that they had.
    """
    for batch in _read_batches(file):
        yield _canonical(pl.DataFrame(batch), file)


def read_id_runs(file: SourceFile) -> Iterator[pl.Series]:
    """A file's ids, each once for every run of rows that repeats it."""
    file = file.only_ids()
    for batch in _read_batches(file):
        if batch.schema.types in ([pa.string()], [pa.large_string()]):
            # Dropping the repeats in Arrow spares their conversion to Polars' strings.
            is_new = pc.not_equal(batch[0][1:], batch[0][:-1]).fill_null(True)
            batch = pa.concat_batches([batch[:1], batch[1:].filter(is_new)])
        ids = _canonical(pl.DataFrame(batch), file)["article_id"]
        yield ids.filter(changes(ids))


def _read_batches(file: SourceFile) -> Iterator[pa.RecordBatch]:
    with nullcontext() if file.is_converted else unchanged(file.path, file.stamp):
        wanted = {column.name for column in file.columns.values()}
        with open_parquet(file.parquet, file.path) as parquet:
            stored = wanted.intersection(parquet.schema_arrow.names)  # the rest are partition keys
        topic = file.columns.get("topic")
        coded = [topic.name] if topic and topic.name in stored else None
        with open_parquet(file.parquet, file.path, read_dictionary=coded) as parquet:
            yield from parquet.iter_batches(BATCH_ROWS, columns=list(stored), use_threads=False)


def _canonical(batch: pl.DataFrame, file: SourceFile) -> pl.DataFrame:
    columns = {}
    for name, column in file.columns.items():
        if column.name in batch.columns:
            columns[name] = _convert(name, batch[column.name], column.period, file.path)
        else:
            value = pl.Series(column.name, [file.partition[column.name]], pl.String)
            value = _convert(name, value, column.period, file.path)
            columns[name] = value.new_from_index(0, batch.height)
    rows = pl.DataFrame(columns)
    if rows["article_id"].has_nulls():
        raise InputError(
            f'{file.path} has a row with a null or empty "{file.columns["article_id"].name}". '
            "Give every row its article's id."
        )
    if "score" not in rows.columns:
        return rows
    _require_scores(rows, file.path)
    # Widening is exact. The width is kept so that thresholds can be narrowed to it.
    bits = next(bits for kind, bits in _SCORE_BITS.items() if rows["score"].dtype == kind)
    return rows.with_columns(rows["score"].cast(pl.Float64), bits=pl.lit(bits, pl.UInt8))


def _require_scores(rows: pl.DataFrame, path: str) -> None:
    """Only a row without a topic may lack a score."""
    if not (rows["score"].has_nulls() or rows["score"].is_nan().any()):
        return
    unscored = rows.filter(pl.col("topic").is_not_null(), pl.col("score").fill_nan(None).is_null())
    if unscored.height:
        article, topic, score = unscored.select("article_id", "topic", "score").row(0)
        raise InputError(
            f'{path}: the score of article "{article}" for topic "{topic}" is '
            f"{'null' if score is None else 'NaN'}. Give it a score, or drop the row."
        )


def _convert(name: str, column: pl.Series, period: str | None, path: str) -> pl.Series:
    """A user's column in the type that the canonical column of that name has."""
    if name == "article_id":
        return as_name(column, path)
    if name == "topic":
        if column.dtype != pl.Categorical:
            column = as_name(column, path)
        return column.cast(pl.Categorical)
    if name == "score":
        return as_number(column, path)
    if name == DAY:
        return as_date(column, path)
    if period:
        return as_period(column, path, period)
    return as_text(column, path).replace("", None)
