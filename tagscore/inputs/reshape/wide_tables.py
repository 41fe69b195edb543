"""Tables with a column per topic, brought to one row per (article, topic)."""

import re
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Pairs, Truth
from tagscore.inputs.columns import UNNAMED, find_column, require_columns
from tagscore.inputs.discover.files import File
from tagscore.inputs.reshape.conditions import Matches, meet
from tagscore.inputs.reshape.long_tables import with_partition
from tagscore.inputs.reshape.raters import rater_column_of
from tagscore.inputs.rows import IS_REJECTED, RATER
from tagscore.inputs.values import UserColumn, unnamed
from tagscore.runtime.series import row_numbers, stack

ROW_INDEX = re.compile(rf"__index_level_\d+__|{UNNAMED.pattern}")

_CELL_OF_A_TOPIC = re.compile(r"(?i)|0([.,]\d+)?|1([.,]0+)?|true|false")
_NARROW_FLOATS: dict[pl.DataType, int] = {pl.Float16(): 16, pl.Float32(): 32}


@dataclass(frozen=True)
class WideCells:
    """A batch of a wide table."""

    ids: pl.Series
    topics: list[str]
    numbers: pl.Series  # one topic's after the other's
    bits: list[int]  # the width that each topic's numbers had in the file
    is_positive: pl.Series  # whether each row meets `positive_if`
    raters: pl.Series | None  # of each row
    is_masked: bool  # then a 0 says no, and a blank or -1 nothing

    def first(self, is_chosen: pl.Series) -> tuple[str, str, float | None] | None:
        """The topic, article and value of the first such cell."""
        places = is_chosen.arg_true()
        if places.is_empty():
            return None
        column, row = divmod(places[0], len(self.ids))
        return self.topics[column], self.ids[row], self.numbers[places[0]]

    def first_score(self) -> tuple[str, str, float | None] | None:
        """The first cell that is neither 0 nor 1."""
        return self.first((self.numbers != 0) & (self.numbers != 1))

    def pairs(self, scored: bool) -> pl.DataFrame:
        """Every article gets a row without a topic, so that it stays in the population."""
        keeps_zeros = scored or self.is_masked
        kept = (self.numbers.is_not_null() if keeps_zeros else self.numbers == 1).arg_true()
        kept = kept.filter(self.is_positive.gather(kept % len(self.ids)))
        topics = pl.DataFrame({"topic": self.topics, "bits": pl.Series(self.bits, dtype=pl.UInt8)})
        rows = topics[kept // len(self.ids)].with_columns(
            row=kept % len(self.ids), score=self.numbers.gather(kept)
        )
        everyone = row_numbers(len(self.ids)).to_frame("row")
        rows = pl.concat([rows, everyone], how="diagonal").sort("row")
        ids = self.ids.gather(rows["row"]).alias("article_id")
        votes = {IS_REJECTED: rows["score"] == 0} if self.is_masked else {}
        if self.raters is not None:
            votes[RATER] = self.raters.gather(rows["row"])
        return rows.select(ids, "topic", "score", pl.col("bits").fill_null(64), **votes)


def topics_in_where(spec: Pairs) -> list[str]:
    """The columns that `where` names with values that a topic's cells can have."""
    return [
        name
        for name, values in spec.where.items()
        if spec.columns[name] == "where" and name not in spec.positive_if
        if any(values) and all(map(_CELL_OF_A_TOPIC.fullmatch, values))
    ]


def wide_cells(
    batch: pl.DataFrame, spec: Pairs, file: File, key: str, matches: Matches
) -> WideCells:
    """Every column is a topic, but for a row index, partition keys and those in the config."""
    batch = with_partition(batch, file.partition)
    found = require_columns(spec.columns, batch.columns, file.path, key)
    ignored = {find_column(name, batch.columns, file.path) for name in spec.ignore}
    in_use = {column for name, column in found.items() if name not in topics_in_where(spec)}
    others = {*in_use, *ignored, *file.partition}
    roots = {name.partition(".")[0] for name in in_use if "." in name}  # of paths
    columns = []
    for place, column in enumerate(batch.get_columns(), 1):
        name = column.name
        if name in others or name.partition(".")[0] in roots:
            continue
        if not ROW_INDEX.fullmatch(name):
            columns.append(column)
        elif place > 1 and UNNAMED.fullmatch(name) and column.count():
            raise InputError(
                f"{file.path}: column {place} has values and no name. Name or remove it."
            )
    if not columns:
        raise InputError(f"{file.path} has no column besides the id. Remove {key}.layout.")

    ids = UserColumn(batch.get_column(found[spec.article]), file.path).as_name()
    conditions = {name: batch.get_column(found[name]) for name in spec.positive_if}
    is_positive = meet(conditions, spec.positive_if, file.path, "positive_if", matches)
    numbers, rater = (
        _as_numbers(columns, ids, file.path, key),
        rater_column_of(batch, spec, file.path),
    )
    is_masked = isinstance(spec, Truth) and spec.unlisted == "unknown"
    if is_masked:
        numbers = numbers.fill_nan(None).replace(-1, None)
    return WideCells(
        ids,
        topics=[column.name for column in columns],
        numbers=numbers,
        bits=[_NARROW_FLOATS.get(column.dtype, 64) for column in columns],
        is_positive=ids.to_frame("id").with_columns(is_positive=is_positive)["is_positive"],
        raters=UserColumn(batch.get_column(rater), file.path).as_rater() if rater else None,
        is_masked=is_masked,
    )


def _as_numbers(columns: list[pl.Series], ids: pl.Series, file: str, key: str) -> pl.Series:
    if len({column.dtype for column in columns}) == 1:
        with suppress(InputError):  # it comes again below, with the right column's name
            return UserColumn(stack(list(map(unnamed, columns))), file).as_number()
    try:
        return stack([UserColumn(each, file, ids).as_number().cast(pl.Float64) for each in columns])
    except InputError as error:
        raise InputError(f"{error} If that column is no topic, list it in {key}.ignore.") from None
