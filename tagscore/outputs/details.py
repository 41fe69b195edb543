"""The folder that `tagscore details` writes: how it gets there whole, and how it is read."""

import os
import re
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.object_stores import is_remote
from tagscore.runtime import storage
from tagscore.sql.database import query_text

TABLES = ("articles", "cells")
FLIPS = "drilldown/flips"
# One row per compared model: model, compared_to. It comes last, and shows that the folder is whole.
COMPARED = "_tagscore_details.parquet"
_UNFINISHED = "_tagscore_unfinished"  # in a store, where files arrive one by one
_OWN_FILE = re.compile(rf"({'|'.join(TABLES)})/part-\d+\.parquet|_tagscore_\w+(\.parquet)?|_draft")


@dataclass(frozen=True)
class Details:
    """The rows behind a run's numbers, as lazy frames. docs/drilldown.md describes their columns.

    Attributes:
        path: The folder that they are read from.
        articles: One row per model and judged article, with its true and false positives and its
            false negatives.
        cells: One row per model, article and topic that is true or predicted.
        flips: The cells that a model fixed or broke, against the reference model.
    """

    path: str
    articles: pl.LazyFrame
    cells: pl.LazyFrame
    flips: pl.LazyFrame


def read_details(folder: str) -> Details:
    tables = {table: _scan(files) for table, files in list_tables(folder).items()}
    flips = pl.SQLContext(tables, compared=read_compared(folder)).execute(query_text(FLIPS))
    return Details(folder, **tables, flips=flips)


def _scan(files: list[str]) -> pl.LazyFrame:
    if not is_remote(files[0]):
        return pl.scan_parquet(files, glob=False, hive_partitioning=False)
    return pl.scan_pyarrow_dataset(storage.open_dataset(files))


def holds_details(folder: str) -> bool:
    return any(storage.is_file(f"{folder}/{mark}") for mark in (COMPARED, _UNFINISHED))


def list_tables(folder: str) -> dict[str, list[str]]:
    """The files of each."""
    files = {table: _files_of(table, folder) for table in TABLES}
    if not (storage.is_file(f"{folder}/{COMPARED}") and all(files.values())):
        raise InputError(f"{folder} is not whole. Run `tagscore details` again.")
    return files


def _files_of(table: str, folder: str) -> list[str]:
    paths = (f"{table}/{name}" for name in storage.children(f"{folder}/{table}"))
    return [f"{folder}/{path}" for path in paths if _OWN_FILE.fullmatch(path)]


def read_compared(folder: str) -> pl.DataFrame:
    return pl.read_parquet(storage.read_bytes(f"{folder}/{COMPARED}"))


def require_own_folder(folder: str) -> None:
    """It must be new, empty, or hold nothing but earlier details."""
    if storage.is_file(folder):
        raise InputError(f"{folder} is a file, and is left as it is. Name a folder in --to.")
    names = storage.walk(folder) if storage.is_folder(folder) else []
    foreign = list(filterfalse(_OWN_FILE.fullmatch, names)) if holds_details(folder) else names
    if foreign:
        raise InputError(
            f"{folder} holds {foreign[0]}, which `tagscore details` did not write, and is left as "
            "it is. Name a new folder in --to."
        )


def put_in_place(draft: Path, folder: str) -> None:
    """The draft takes the place of any earlier details. On a disk, it lies on the same one."""
    require_own_folder(folder)
    if is_remote(folder):
        storage.write_bytes(f"{folder}/{_UNFINISHED}", b"")
        for name in (COMPARED, *TABLES):
            storage.remove(f"{folder}/{name}")
        storage.move_folder(draft, folder, last=COMPARED)
        storage.remove(f"{folder}/{_UNFINISHED}")
    else:
        if os.path.isdir(folder):
            os.rename(folder, draft.with_name("replaced"))
        storage.move_folder(draft, folder)
