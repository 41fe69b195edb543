"""A Parquet file, streamed as canonical rows: article_id, topic, score and facts."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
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

BATCH_ROWS = 131_072
DAY = "day"
FACT = "."  # starts the canonical name of a column to slice by


class Column(BaseModel):
    """A column or partition key, and the period that its dates are cut to."""

    name: str
    period: str | None = None


class Part(BaseModel):
    path: str
    shown: str  # the user's file; `path` may be a conversion of it
    stamp: str
    partition: Partition
    rows: int
    columns: dict[str, Column]  # by canonical name

    def only(self, *names: str) -> "Part":
        return self.model_copy(update={"columns": {name: self.columns[name] for name in names}})

    def identity(self) -> Any:
        return self.shown, self.stamp, self.partition, self.columns


@contextmanager
def open_parquet(path: str, shown: str, **options: Any) -> Iterator[Any]:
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
            f"{shown} cannot be read as Parquet: {error}\n"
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


def read_part(part: Part, thin: bool = False) -> Iterator[pl.DataFrame]:
    """With `thin`, rows that only repeat the one before may be left out."""
    with unchanged(part.path, part.stamp) if part.path == part.shown else nullcontext():
        for batch in _batches(part):
            if thin and batch.schema.types in ([pa.string()], [pa.large_string()]):
                is_new = pc.not_equal(batch[0][1:], batch[0][:-1]).fill_null(True)
                batch = pa.concat_batches([batch[:1], batch[1:].filter(is_new)])
            yield _canonical(pl.DataFrame(batch), part)


def read_id_runs(part: Part) -> Iterator[pl.Series]:
    """A part's ids, each once for every stretch of rows that repeats it."""
    for batch in read_part(part.only("article_id"), thin=True):
        yield batch["article_id"].filter(changes(batch["article_id"]))


def hash_ids(ids: pl.Series) -> pl.Series:
    return ids.hash().alias("hash")


def write_batches(batches: Iterable[pl.DataFrame], file: Path) -> int:
    """Returns the number of rows. Without batches, there is no file."""
    rows, writer = 0, None
    with ExitStack() as stack:
        for batch in batches:
            table = batch.to_arrow()
            writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table, BATCH_ROWS)
            rows += batch.height
    return rows


def _batches(part: Part) -> Iterator[pa.RecordBatch]:
    with open_parquet(part.path, part.shown) as file:
        stored = set(file.schema_arrow.names) & {column.name for column in part.columns.values()}
    topic = part.columns.get("topic")
    coded = [topic.name] if topic and topic.name in stored else None
    with open_parquet(part.path, part.shown, read_dictionary=coded) as file:
        yield from file.iter_batches(BATCH_ROWS, columns=list(stored), use_threads=False)


def _canonical(batch: pl.DataFrame, part: Part) -> pl.DataFrame:
    columns = {}
    for name, column in part.columns.items():
        if column.name in batch.columns:
            columns[name] = _convert(name, batch[column.name], column.period, part.shown)
        else:
            value = pl.Series(column.name, [part.partition[column.name]], pl.String)
            value = _convert(name, value, column.period, part.shown)
            columns[name] = value.new_from_index(0, batch.height)
    rows = pl.DataFrame(columns)
    if rows["article_id"].has_nulls():
        raise InputError(
            f'{part.shown} has a row with a null or empty "{part.columns["article_id"].name}". '
            "Give every row its article's id."
        )
    if "score" not in rows.columns:
        return rows
    score = rows["score"]
    if score.has_nulls() or score.is_nan().any():
        bad = rows.filter(pl.col("topic").is_not_null(), pl.col("score").fill_nan(None).is_null())
        for article, topic, value in bad.select("article_id", "topic", "score").head(1).rows():
            raise InputError(
                f'{part.shown}: the score of article "{article}" for topic "{topic}" is '
                f"{'null' if value is None else 'NaN'}. Give it a score, or drop the row."
            )
    # Widening is exact. The width is kept so that thresholds can be narrowed to it.
    bits = 16 if score.dtype == pl.Float16 else 32 if score.dtype == pl.Float32 else 64
    return rows.with_columns(score.cast(pl.Float64), bits=pl.lit(bits, pl.UInt8))


def _convert(name: str, column: pl.Series, period: str | None, file: str) -> pl.Series:
    if name == "article_id":
        return as_name(column, file)
    if name == "topic":
        return (column if column.dtype == pl.Categorical else as_name(column, file)).cast(
            pl.Categorical
        )
    if name == "score":
        return as_number(column, file)
    if name == DAY:
        return as_date(column, file)
    return as_period(column, file, period) if period else as_text(column, file).replace("", None)
