"""Articles' features in batches, and a bounded sample of them with their topics."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import find_column
from tagscore.inputs.discover.files import File
from tagscore.inputs.discover.listing import find_files
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.reshape.long_tables import Reshaping, with_partition
from tagscore.inputs.reshape.wide_tables import ROW_INDEX
from tagscore.inputs.suspicions import JOINED
from tagscore.inputs.values import UserColumn
from tagscore.runtime.log import log

TEXT = "text"
_ID = "article_id"
_SEED = 0


@dataclass(frozen=True)
class Sample:
    features: pl.DataFrame  # without the id
    ids: pl.Series
    pairs: pl.DataFrame  # row, topic
    drawn_from: int  # articles

    @property
    def topics(self) -> pl.Series:
        """Commonest first."""
        counts = self.pairs.group_by("topic").len()
        return counts.sort("len", "topic", descending=[True, False])["topic"]


def read_features(file: File, scratch: Path, names: list[str] | None) -> Iterator[pl.DataFrame]:
    """The id and the named features. Without names: the text, or else every other column."""
    for batch in read_file(file, scratch, Input(path=file.path)):
        if batch.is_empty():
            continue
        ids = UserColumn(id_column := _column(batch, _ID, file), file.path).as_name()
        if ids.has_nulls():
            raise InputError(f"{file.path} has a row without an article_id. Give it one.")
        wanted = names or _feature_names(batch.drop(id_column.name), file)
        features = {name: _feature(name, _column(batch, name, file), file) for name in wanted}
        yield pl.DataFrame({_ID: ids} | features)


def _feature_names(batch: pl.DataFrame, file: File) -> list[str]:
    if find_column(TEXT, batch.columns, file.path):
        return [TEXT]
    columns = [name for name in batch.columns if name not in file.partition]
    names = [name for name in columns if not ROW_INDEX.fullmatch(name)]
    if not names:
        raise InputError(f"{file.path} has no features. Add a `text` column or numeric columns.")
    return names


def _column(batch: pl.DataFrame, name: str, file: File) -> pl.Series:
    if (found := find_column(name, batch.columns, file.path)) is None:
        raise InputError(
            f'{file.path} has no column "{name}" (it has {some(batch.columns, 12)}).\n'
            "Give every file of features article_id, and the same `text` or numeric columns."
        )
    return batch.get_column(found)


def _feature(name: str, column: pl.Series, file: File) -> pl.Series:
    if name == TEXT:
        return UserColumn(column, file.path).as_text().fill_null("")
    try:
        numbers = UserColumn(column, file.path).as_number().cast(pl.Float64)
    except InputError as error:
        raise InputError(
            f"{str(error).partition('. ')[0]}. Features are a `text` column, or one column for "
            "each number."
        ) from None
    if numbers.has_nulls() or not numbers.is_finite().all():
        raise InputError(f'{file.path}: "{name}" has an empty or infinite value. Fill it in.')
    return numbers


def draw_sample(features: str, truth: str, most: int, scratch: Path) -> Sample:
    """The articles whose ids have the lowest hashes, so that no order of rows changes it."""
    held, seen = None, 0
    for file in find_files("--train-features", features).ready:
        for batch in read_features(file, scratch, None if held is None else held.columns[1:]):
            seen += batch.height
            held = batch if held is None else pl.concat([held, batch], rechunk=True)
            held = held.sort(held[_ID].hash(_SEED), _ID).head(most)
    if held is None:
        raise InputError(f"--train-features: {features} has no rows. Check the path.")
    repeated = held[_ID].filter(held[_ID].is_duplicated())
    if len(repeated):
        raise InputError(f'{features} lists the article "{repeated[0]}" twice. Keep one.')

    rows = held.select(_ID).with_row_index("row")
    batches = _read_truth(truth, scratch)
    found = [batch.join(rows, on=_ID).select("row", "topic") for batch in batches]
    pairs = pl.concat(found).drop_nulls().unique() if found else pl.DataFrame()
    if pairs.is_empty():
        raise InputError(
            f'{truth} gives no topic to any training article, such as "{held[_ID][0]}". '
            "Ids are compared as exact text, so write them the same way."
        )
    joined = pairs["topic"].filter(pairs["topic"].str.contains(JOINED))
    if len(joined):
        log.warning('"%s" counts as one topic. To learn several, give each its own row.', joined[0])
    return Sample(held.drop(_ID), held[_ID], pairs.sort("row", "topic"), seen)


def _read_truth(path: str, scratch: Path) -> Iterator[pl.DataFrame]:
    spec = Pairs(path=path)
    for file in find_files("--train-truth", path).ready:
        for batch in read_file(file, scratch, spec):
            try:
                rows = with_partition(batch, file.partition)
                yield Reshaping(rows, spec, file.path, "truth").pairs(matches={})
            except InputError as error:  # its remedy is a config key, and this command has none
                raise InputError(
                    f"{str(error).partition('. ')[0]}.\n--train-truth needs the columns article_id "
                    "and topic, with one topic or a list of them in each row."
                ) from None
