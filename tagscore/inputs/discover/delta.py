"""The files of a Delta table's newest version, through deltalake."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.inputs.discover.files import (
    File,
    Partition,
    TableColumns,
    fields_of,
    hive_spelling,
    logged_path,
    pack_rows,
)
from tagscore.object_stores import is_remote, store_of


def live_files(folder: str) -> list[File]:
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    try:
        if is_remote(folder):
            url = quote(folder, safe="/:@=")
            table = DeltaTable(url, storage_options=store_of(folder).delta_options(folder))
        else:
            table = DeltaTable(Path(folder).as_uri())
        return _list_files(table, folder)
    except DeltaError as error:
        raise InputError(f"The log of the Delta table {folder} cannot be read: {error}") from None


def _list_files(table: Any, folder: str) -> list[File]:
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        raise InputError(
            f"The Delta table {folder} has column mapping, which cannot be read. Export it as "
            "plain Parquet."
        )
    actions = pl.DataFrame(table.get_add_actions(flatten=False))
    if actions.is_empty():
        return []
    keys = table.metadata().partition_columns
    schema = pa.schema(table.schema().to_arrow())
    columns = TableColumns(fields_of(pa.struct(each for each in schema if each.name not in keys)))
    paths = [_path_of(location, folder) for location in actions["path"]]
    partitions = _partitions(actions["partition"]) if keys else [{} for _ in paths]
    deleted = _deleted_rows(table, paths)
    return [
        File(path, partition, columns, deleted.get(path, ""))
        for path, partition in zip(paths, partitions, strict=True)
    ]


def _path_of(location: str, folder: str) -> str:
    """A shallow clone names the files of another table, in full."""
    path = logged_path(unquote(location))
    return path if is_remote(path) or os.path.isabs(path) else f"{folder}/{path}"


def _partitions(values: pl.Series) -> list[Partition]:
    texts = values.struct.unnest()
    moments = pl.col(pl.Datetime).dt.to_string("%F %T%.f").map_elements(hive_spelling, pl.String)
    return texts.with_columns(moments).cast(pl.String).to_dicts()


def _deleted_rows(table: Any, paths: list[str]) -> dict[str, str]:
    """By the path of each file that has a deletion vector."""
    if "deletionVectors" not in (table.protocol().reader_features or ()):
        return {}
    by_real_path = {_real(path): path for path in paths}  # the library follows links
    deleted = {}
    for batch in pa.RecordBatchReader.from_stream(table.deletion_vectors()):
        for url, is_kept in zip(batch["filepath"], batch["selection_vector"], strict=True):
            path = by_real_path[_real(logged_path(unquote(url.as_py())))]
            rows = np.flatnonzero(~is_kept.values.to_numpy(zero_copy_only=False))
            deleted[path] = pack_rows(rows)
    return deleted


def _real(path: str) -> str:
    return path if is_remote(path) else os.path.realpath(path)
