"""Tables that keep removed files in their folder. Only their log says which ones are live."""

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.inputs.discover.files import File, Partition
from tagscore.runtime import storage

DELTA, ICEBERG, _HUDI = "a Delta table", "an Iceberg table", "a Hudi table"

# The hidden folder that shows each kind. Iceberg's is the visible "metadata".
FOLDERS = {
    "_delta_log": DELTA,
    ".hoodie": _HUDI,
    "_spark_metadata": "a Spark stream's sink",
}
_DATABRICKS = "a folder whose live files Databricks lists in _committed_*"
_HIVE = "a transactional Hive table"
_DATABRICKS_FILE = re.compile(r"_(committed|started)_(vacuum)?\d+")
_HIVE_FOLDER = re.compile(r"base_\d{7,}(_v\d+)?|(delete_)?delta_\d{7,}_\d{7,}(_v?\d+)*")
_HUDI_PARTITION = ".hoodie_partition_metadata"  # a file in each, whose folders may have any name
_ICEBERG_FILE = re.compile(r".*\.metadata\.json(\.gz)?")


class TableLog(NamedTuple):
    kind: str
    table: str  # the path of its folder

    @property
    def is_read(self) -> bool:
        return self.kind == DELTA and find_spec("deltalake") is not None

    def covers(self, file: File) -> bool:
        return file.path.startswith(f"{self.table}/")

    def replaces(self, file: File) -> bool:
        """Whether the file is no data by the listing alone: the log decides, or it is the log."""
        if self.kind == ICEBERG:
            return file.path.startswith(f"{self.table}/metadata/")
        return self.is_read and self.covers(file)

    def live_files(self) -> list[File]:
        """Empty, unless the log is read."""
        return _read_delta_log(self.table) if self.is_read else []


def find_logs(root: str, below: list[str]) -> list[TableLog]:
    """Of the tables that the root lies in, and of those among the files below it."""
    logs = set(_logs_above(root))
    for name in below:
        *folders, file = name.split("/")
        if _DATABRICKS_FILE.fullmatch(file):
            logs.add(TableLog(_DATABRICKS, "/".join([root, *folders])))
        for depth, folder in enumerate(folders):
            is_iceberg = folders[depth:] == ["metadata"] and _ICEBERG_FILE.fullmatch(file)
            is_hive = _HIVE_FOLDER.fullmatch(folder)
            if kind := ICEBERG if is_iceberg else _HIVE if is_hive else FOLDERS.get(folder):
                logs.add(TableLog(kind, "/".join([root, *folders[:depth]])))
    is_in_hudi = any(name.rpartition("/")[2].startswith(_HUDI_PARTITION) for name in below)
    if is_in_hudi and not any(log.kind == _HUDI for log in logs):
        logs.add(TableLog(_HUDI, root))
    return sorted(logs)


def follow_links(files: list[File]) -> tuple[list[File], list[TableLog]]:
    """The files without links to those that a table has removed, and the logs behind links."""

    @cache
    def resolve(path: str) -> str:
        """Like `os.path.realpath`, but each folder is looked at once."""
        parent, _, name = path.rpartition("/")
        is_plain = parent and name not in ("", ".", "..") and not os.path.islink(path)
        return f"{resolve(parent)}/{name}" if is_plain else os.path.realpath(path)

    local = (file.path for file in files if not storage.is_remote(file.path))
    targets = {path: resolve(path) for path in local if resolve(path) != path}
    folders = {os.path.dirname(target) for target in targets.values()}
    logs = {log for folder in folders for log in _logs_above(folder)}
    logs |= {TableLog(kind, folder) for folder in folders for kind in _kinds_at(folder)}
    for log in logs:
        live = {file.path for file in log.live_files()}
        removed = {
            path
            for path, target in targets.items()
            if log.replaces(File(target, {})) and target not in live
        }
        files = [file for file in files if file.path not in removed]
    return files, sorted(logs)


def refuse_unread(place: str, logs: list[TableLog]) -> None:
    if not logs:
        return
    kind, table = logs[0]
    remedy = "Export its current rows as plain Parquet"
    if kind == DELTA:
        remedy = "Install tagscore's extra `delta`"
    raise InputError(
        f"{place}: {table} is {kind}. Only its log knows which files are live, and that is not "
        f"read. {remedy}. If no file in it is ever removed or left by a failed job, add "
        "unread_table_log to `accept_findings`."
    )


def _logs_above(folder: str) -> Iterator[TableLog]:
    """Of the tables in whose partition, or folder of data, it lies."""
    table, _, step = folder.rpartition("/")
    while ("=" in step or step == "data") and table and not table.endswith(":/"):
        yield from (TableLog(kind, table) for kind in _kinds_at(table))
        table, _, step = table.rpartition("/")


def _kinds_at(table: str) -> list[str]:
    kinds = [kind for folder, kind in FOLDERS.items() if storage.is_folder(f"{table}/{folder}")]
    metadata = f"{table}/metadata"
    if storage.is_folder(metadata) and any(
        map(_ICEBERG_FILE.fullmatch, storage.children(metadata))
    ):
        kinds.append(ICEBERG)
    return kinds


def _read_delta_log(table: str) -> list[File]:
    """The files of the table's newest version."""
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    options = {}
    if storage.is_remote(table):
        options["aws_region"] = storage.file_system(table).region
    if storage.is_remote(table) and (endpoint := storage.s3_endpoint()):
        options |= {
            "endpoint_url": endpoint,
            "allow_http": str(endpoint.startswith("http:")).lower(),
        }
    try:
        delta = DeltaTable(
            table if storage.is_remote(table) else Path(table).as_uri(), None, options
        )
        if delta.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
            raise _refusal(table, "column mapping", "Export it as plain Parquet")
        may_have_vectors = "deletionVectors" in (delta.protocol().reader_features or ())
        if may_have_vectors and any(batch.num_rows for batch in delta.deletion_vectors()):
            raise _refusal(table, "deletion vectors", "Run REORG TABLE ... APPLY (PURGE) on it")
        actions = pl.DataFrame(delta.get_add_actions(flatten=False))
    except DeltaError as error:
        raise InputError(f"The log of the Delta table {table} cannot be read: {error}") from None

    partitions: list[Partition] = [{}] * actions.height
    if actions.height and delta.metadata().partition_columns:
        partitions = actions["partition"].struct.unnest().cast(pl.String).to_dicts()
    paths = [unquote(path) for path in actions["path"]] if actions.height else []
    if any(os.path.isabs(path) or "://" in path for path in paths):
        raise _refusal(table, "files outside its folder", "Make it a deep clone")
    return [File(f"{table}/{path}", keys) for path, keys in zip(paths, partitions, strict=True)]


def _refusal(table: str, feature: str, remedy: str) -> InputError:
    return InputError(f"The Delta table {table} has {feature}, which cannot be read. {remedy}.")
