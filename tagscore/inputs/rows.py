"""A source's file, streamed as canonical rows: article_id, topic, score and attributes.

An attribute is something that is known of an article: its day, its weight, its cluster, or a column
to slice by. Truth may also say of a row that it rejects its topic, and who its rater is.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import date

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from tagscore.configs.errors import InputError
from tagscore.inputs.discover.files import Partition
from tagscore.inputs.formats.arrow_columns import to_series
from tagscore.inputs.formats.parquet_files import batch_rows, can_be_coded, open_parquet
from tagscore.inputs.values import UserColumn, first_match, read_dates
from tagscore.runtime import storage
from tagscore.runtime.entries import split_entry
from tagscore.runtime.series import text_offsets
from tagscore.runtime.storage import BATCH_ROWS

DAY, WEIGHT, CLUSTER = "day", "weight", "cluster"
IS_REJECTED, RATER = "is_rejected", "rater"
VOTE_TYPES = {IS_REJECTED: pa.bool_(), RATER: pa.large_string()}
ATTRIBUTE = "."  # goes before a user's column name, so that it cannot clash with one of ours
_USUAL_ID_BYTES = 48
_PROBED_IDS = 1000  # of a batch of Parquet that is read in place, where all would take long
_TEXT = (pa.string(), pa.large_string())


class Column(BaseModel):
    """A column or partition key, and how to read it if it holds dates or is cut into ranges."""

    name: str  # empty for one of VOTE_TYPES that only other files have
    month_and_day: list[str] = []  # two more, if this one holds only the year
    format: str | None = None
    period: str | None = None  # that the dates are cut to
    bins: list[float] | list[date] | None = None  # the edges at which its values are cut

    @property
    def names(self) -> list[str]:
        return [self.name, *self.month_and_day]


class SourceFile(BaseModel):
    """One file of a source, and how to read it."""

    path: str  # the user's file
    parquet: str  # what is read: that same file, or its conversion
    stamp: str  # changes whenever what is read does
    partition: Partition
    rows: int
    id_bytes: int  # that its ids take, encoded but not compressed
    columns: dict[str, Column]  # by canonical name

    @property
    def is_converted(self) -> bool:
        return self.parquet != self.path

    def only_ids(self) -> "SourceFile":
        """The same file, to be read without its other columns."""
        return self.model_copy(update={"columns": {"article_id": self.columns["article_id"]}})

    @property
    def identity(self) -> str:
        """All that its rows depend on."""
        return self.model_dump_json(include={"path", "stamp", "partition", "columns"})


@contextmanager
def unchanged(path: str, stamp: str) -> Iterator[None]:
    """Void whatever was read, errors too, if the file is no longer the one that was stamped."""

    def check() -> None:
        if storage.stamp(path) != stamp:
            raise OSError(errno.ESTALE, f"{path} changed while it was being read")

    try:
        yield
    except Exception:
        check()
        raise
    check()


def read_rows(file: SourceFile) -> Iterator[pa.RecordBatch]:
    """A file's rows in batches, with a column for each of `file.columns`.

    Topics may be coded by a dictionary, in which an empty one counts as null. Scores become 64-bit
    floats, and a column `bits` keeps the width that they had.
    """
    return (_canonical(batch, file) for batch in _read_batches(file))


def _read_batches(file: SourceFile) -> Iterator[pa.RecordBatch]:
    if file.is_converted:
        entry, name = split_entry(file.parquet)
        entry.verify(name)
    with nullcontext() if file.is_converted else unchanged(file.path, file.stamp):
        wanted = {name for column in file.columns.values() for name in column.names}
        with open_parquet(file.parquet, file.path) as parquet:
            stored = wanted.intersection(parquet.schema_arrow.names)  # the rest are keys or null
            topic = file.columns.get("topic")
            coded = [topic.name] if topic and can_be_coded(parquet, topic.name) else None
        with open_parquet(file.parquet, file.path, read_dictionary=coded) as parquet:
            has_long_ids = file.id_bytes > _USUAL_ID_BYTES * file.rows
            may_be_wide = has_long_ids or any(name.startswith(ATTRIBUTE) for name in file.columns)
            rows = batch_rows(parquet, list(stored)) if may_be_wide else BATCH_ROWS
            # A coded batch ends with its row group anyway, so the next one may as well be full.
            parts = [[group] for group in range(parquet.num_row_groups)] if coded else [None]
            for groups in parts:
                yield from parquet.iter_batches(rows, groups, list(stored), use_threads=False)


def _canonical(batch: pa.RecordBatch, file: SourceFile) -> pa.RecordBatch:
    ids = _read_column("article_id", batch, file, None)
    if ids.null_count or _has_empty(ids):
        raise InputError(
            f'{file.path} has a row with a null or empty "{file.columns["article_id"].name}". '
            "Give every row its article's id."
        )
    _refuse_rounded_ids(ids if file.is_converted else ids[:_PROBED_IDS], file.path)
    columns = {
        name: ids if name == "article_id" else _read_column(name, batch, file, ids)
        for name in file.columns
    }
    if "score" in columns:
        # Widening is exact. The width is kept so that thresholds can be narrowed to it.
        bits = pl.repeat(columns["score"].type.bit_width, len(ids), dtype=pl.UInt8, eager=True)
        columns.setdefault("bits", bits.to_arrow())
        columns["score"] = columns["score"].cast(pa.float64())
        _require_scores(columns, file.path)
    return pa.record_batch(columns)


def _read_column(
    name: str, batch: pa.RecordBatch, file: SourceFile, ids: pa.Array | None
) -> pa.Array:
    """The canonical column of that name. Text that needs no change is passed on as it is."""
    column = file.columns[name]
    if not column.name:
        return pa.nulls(len(batch), VOTE_TYPES[name])
    stored = set(column.names).intersection(batch.schema.names)
    if column.name in stored:
        kind = batch[column.name].type
        is_coded_text = pa.types.is_dictionary(kind) and kind.value_type in _TEXT
        if name in ("bits", IS_REJECTED) or (name == "topic" and is_coded_text):
            return batch[column.name]
        if kind in _TEXT and _is_text(name, column):
            texts = batch[column.name].cast(pa.large_string())
            if name == "article_id" or not _has_empty(texts):  # an empty id is refused anyway
                return texts

    height = len(batch) if stored else 1  # a partition's value is converted once
    given = [
        to_series(part, batch[part])
        if part in stored
        else pl.Series(part, [file.partition.get(part)] * height, pl.String)
        for part in column.names
    ]
    values = _convert(name, column, given, file.path, ids if stored else None)
    return (values if stored else values.new_from_index(0, len(batch))).to_arrow()


def _refuse_rounded_ids(ids: pa.Array, path: str) -> None:
    """Several long ids become one such number, and so several articles one."""
    if not pc.match_substring(ids, "+").true_count:  # the pattern is slow to compile
        return
    if rounded := first_match(pl.Series(ids), r"^\d([.,]\d+)?[eE]\+[1-9]\d$"):
        raise InputError(
            f"{path} has ids like {rounded}, which a spreadsheet has rounded, so that articles are "
            "merged. Export them again, and open that column as text."
        )


def _has_empty(texts: pa.LargeStringArray) -> bool:
    """Whether any takes no bytes. A null may count or not, so callers must not mind which."""
    offsets = text_offsets(texts)
    return bool((offsets[1:] == offsets[:-1]).any())


def _require_scores(columns: dict[str, pa.Array], path: str) -> None:
    """Only a row without a topic may lack a score."""
    lacks_score = columns["score"].is_null(nan_is_null=True)
    if not lacks_score.true_count:
        return
    has_topic = pc.not_equal(columns["topic"], "").fill_null(False)
    is_unscored = pc.and_(lacks_score, has_topic)
    if is_unscored.true_count:
        row = is_unscored.index(True).as_py()
        article, topic, score = (
            columns[name][row].as_py() for name in ("article_id", "topic", "score")
        )
        raise InputError(
            f'{path}: the score of article "{article}" for topic "{topic}" is '
            f"{'null' if score is None else 'NaN'}. Give it a score, or drop the row."
        )


def _convert(
    name: str, column: Column, given: list[pl.Series], path: str, ids: pa.Array | None
) -> pl.Series:
    """A user's column in the type that the canonical column of that name has."""
    values = UserColumn(given[0], path, ids)
    if name == RATER:
        return values.as_rater()
    if _is_text(name, column):
        return values.as_name() if name in ("article_id", "topic") else values.as_text()
    if column.period:
        return values.as_period(column.period, column.format)
    if column.bins:
        return values.as_range(column.bins, column.format)
    if name == DAY:
        return read_dates(given, column.format, path, ids)
    return values.as_amount() if name == WEIGHT else values.as_number()


def _is_text(name: str, column: Column) -> bool:
    """Whether the canonical column of that name holds the user's values as text."""
    is_slice_column = name.startswith(ATTRIBUTE) and not (column.period or column.bins)
    return is_slice_column or name in ("article_id", "topic", CLUSTER)
