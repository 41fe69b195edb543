"""Lists, joined cells and wide tables, reshaped to one row per (article, topic)."""

import re
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Pairs, Predictions
from tagscore.inputs.columns import (
    UNNAMED,
    as_flag_or_number,
    as_name,
    as_number,
    find_column,
    first_match,
    require_column,
)
from tagscore.inputs.listing import File, Partition
from tagscore.runtime.series import row_numbers, stack

ROW_INDEX = re.compile(rf"__index_level_\d+__|{UNNAMED.pattern}")
JOINED = r"^[\[{].*[\]}]$|\|"  # a topic that looks like several
_NARROW_FLOATS: dict[pl.DataType, int] = {pl.Float16(): 16, pl.Float32(): 32}
_INDICATORS = ["0", "1", "0.0", "1.0", "false", "true"]


def with_partition(batch: pl.DataFrame, partition: Partition) -> pl.DataFrame:
    """The batch with a column for each partition key that is not a column already."""
    keys = {key: value for key, value in partition.items() if key not in batch.columns}
    return batch.with_columns(pl.lit(value, pl.String).alias(key) for key, value in keys.items())


def long_pairs(batch: pl.DataFrame, spec: Pairs, file: str, key: str) -> pl.DataFrame:
    """The columns article_id, topic and perhaps score. An empty list or cell is a null topic."""
    article = require_column(spec.article, batch.columns, file, f"{key}.article")
    topic = require_column(spec.topic, batch.columns, file, f"{key}.topic")
    rows = pl.DataFrame({"article_id": as_name(batch[article], file), "topic": batch[topic]})
    score = _find_score(spec, batch.columns, file)
    if score:
        rows = rows.with_columns(score=batch[score])
    rows = _explode(rows, file)

    if fields := item_fields(batch[topic]):  # each topic is an object, perhaps with its score
        items = rows["topic"].struct
        label = find_column("label", fields, file) or require_column("topic", fields, file, key)
        rows = rows.with_columns(topic=items.field(label))
        if inner_score := _find_score(spec, fields, file):
            score = inner_score
            rows = rows.with_columns(score=items.field(score))
        if _count_items(batch[topic]) > rows["topic"].count():
            raise InputError(f'{file}: an item in "{topic}" has no "{label}". Give it one.')

    # Columns get the user's names back for as long as they are checked, since errors quote them.
    rows = rows.with_columns(topic=as_name(rows["topic"].alias(topic), file))
    if rows.height > batch.height:
        _refuse_indicators(rows, file, topic)
    if spec.separator:
        cells = pl.col("topic").str.split(spec.separator).list.eval(pl.element().str.strip_chars())
        rows = _explode(rows.with_columns(cells), file)
    _refuse_lists_as_text(rows["topic"], file, key)
    if score:
        rows = rows.with_columns(score=as_number(rows["score"].alias(score), file))
    return rows


def _find_score(spec: Pairs, names: list[str], file: str) -> str | None:
    if not isinstance(spec, Predictions):
        return None
    return find_column(spec.score or "score", names, file)


def item_fields(column: pl.Series) -> list[str]:
    """The keys of a column of objects, or of lists of objects."""
    kind = getattr(column.dtype, "inner", column.dtype)
    return [field.name for field in kind.fields] if isinstance(kind, pl.Struct) else []


def _count_items(column: pl.Series) -> int:
    return int(column.list.len().sum()) if column.dtype == pl.List else 0


def _refuse_indicators(rows: pl.DataFrame, file: str, column: str) -> None:
    pairs = rows.select("article_id", "topic").drop_nulls()
    if pairs["topic"].is_in(_INDICATORS).all() and pairs.is_duplicated().any():
        raise InputError(
            f'{file}: the lists in "{column}" hold only 0 and 1, like rows of an indicator matrix. '
            "List the topics themselves, or give each a column and set `layout: wide`."
        )


def _refuse_lists_as_text(topics: pl.Series, file: str, key: str) -> None:
    if text := first_match(topics, r"""^(\[\]$|[\[{(]['"{])"""):
        raise InputError(
            f"{file}: the topic {text[:80]} is a list or object written as text. Join topics "
            f'with "|" and set {key}.separator, or save the table as Parquet or JSON Lines.'
        )


def _explode(rows: pl.DataFrame, file: str) -> pl.DataFrame:
    if rows.schema["topic"] not in (pl.List, pl.Array):
        return rows
    lists = [name for name, kind in rows.schema.items() if kind in (pl.List, pl.Array)]
    try:
        return rows.explode(lists, empty_as_null=True, keep_nulls=True)
    except pl.exceptions.ShapeError:
        raise InputError(f"{file}: a list of scores is not as long as its topics.") from None


@dataclass(frozen=True)
class WideCells:
    """A batch of a wide table."""

    ids: pl.Series
    topics: list[str]
    numbers: pl.Series  # one topic's after the other's
    bits: list[int]  # the width that each topic's numbers had in the file

    def first_score(self) -> tuple[str, float] | None:
        """A topic and a value of it that is neither 0 nor 1."""
        places = ((self.numbers != 0) & (self.numbers != 1)).arg_true()
        if places.is_empty():
            return None
        return self.topics[places[0] // len(self.ids)], self.numbers[places[0]]

    def pairs(self, scored: bool) -> pl.DataFrame:
        """Every article gets a row without a topic, so that it stays in the population."""
        kept = (self.numbers.is_not_null() if scored else self.numbers == 1).arg_true()
        topics = pl.DataFrame({"topic": self.topics, "bits": pl.Series(self.bits, dtype=pl.UInt8)})
        rows = topics[kept // len(self.ids)].with_columns(
            row=kept % len(self.ids), score=self.numbers.gather(kept)
        )
        everyone = row_numbers(len(self.ids)).to_frame("row")
        rows = pl.concat([rows, everyone], how="diagonal").sort("row")
        ids = self.ids.gather(rows["row"]).alias("article_id")
        return rows.select(ids, "topic", "score", pl.col("bits").fill_null(64))


def wide_cells(batch: pl.DataFrame, spec: Pairs, file: File, key: str) -> WideCells:
    """Every column is a topic, but for the id, a row index and the file's partition keys."""
    article = require_column(spec.article, batch.columns, file.path, f"{key}.article")
    columns = []
    for place, column in enumerate(batch.get_columns(), 1):
        name = column.name
        if place > 1 and UNNAMED.fullmatch(name) and column.count():
            raise InputError(
                f"{file.path}: column {place} has values and no name. Name or remove it."
            )
        if name != article and name not in file.partition and not ROW_INDEX.fullmatch(name):
            columns.append(column)
    if not columns:
        raise InputError(f"{file.path} has no column besides the id. Remove {key}.layout.")
    topics = [column.name for column in columns]
    bits = [_NARROW_FLOATS.get(column.dtype, 64) for column in columns]
    ids = as_name(batch[article], file.path)
    return WideCells(ids, topics, _as_numbers(columns, file.path), bits)


def _as_numbers(columns: list[pl.Series], file: str) -> pl.Series:
    if len({column.dtype for column in columns}) == 1:
        with suppress(InputError):  # it comes again below, with the right column's name
            return as_flag_or_number(stack(columns), file)
    return stack([as_flag_or_number(column, file).cast(pl.Float64) for column in columns])
