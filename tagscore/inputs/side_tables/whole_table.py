"""Reads a small table whole, such as the listed topics or per-topic thresholds."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.inputs.columns import find_column, require_column
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.reshape.long_tables import with_partition
from tagscore.inputs.values import UserColumn


class Wanted(NamedTuple):
    column: str  # as the user's file names it
    convert: Callable[[UserColumn], pl.Series]
    needed_by: str | None = None  # a key of the config. Without one, the column may be absent


def read_side_table(files: list[File], wanted: dict[str, Wanted], scratch: Path) -> pl.DataFrame:
    """The wanted columns, under their names in `wanted`. An absent one is null."""
    no_rows = UserColumn(pl.Series(dtype=pl.String), files[0].path)
    batches = [pl.DataFrame({name: each.convert(no_rows) for name, each in wanted.items()})]
    for file in files:
        for batch in read_file(file, scratch):
            batches.append(_convert(with_partition(batch, file.partition), wanted, file.path))
    return pl.concat(batches, how="diagonal")


def _convert(batch: pl.DataFrame, wanted: dict[str, Wanted], path: str) -> pl.DataFrame:
    columns = {}
    for name, (column, convert, needed_by) in wanted.items():
        if needed_by:
            require_column(column, batch.columns, path, needed_by)
        if found := find_column(column, batch.columns, path):
            columns[name] = convert(UserColumn(batch.get_column(found), path))
    return pl.DataFrame(columns)


def place_of(path: str, aliases: dict[str, str]) -> str:
    """Where a fault lies that may show only once topics are renamed."""
    return f"{path}, after `aliases`" if aliases else path
