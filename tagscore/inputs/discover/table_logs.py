"""Tables that keep removed files in their folder. Only their log says which ones are live."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

from tagscore.configs.errors import InputError
from tagscore.inputs.discover import delta
from tagscore.inputs.discover.files import File, hive_spelling, partition_of
from tagscore.object_stores import is_remote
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


class _Reader(NamedTuple):
    package: str
    extra: str  # of tagscore, which installs that


_READERS = {DELTA: _Reader("deltalake", "delta"), ICEBERG: _Reader("pyiceberg", "iceberg")}


class TableLog(NamedTuple):
    kind: str
    table: str  # the path of its folder

    @property
    def is_read(self) -> bool:
        return self.kind in _READERS and find_spec(_READERS[self.kind].package) is not None

    def steps_to(self, file: File) -> list[str]:
        """Of a live file's path. One that lies elsewhere counts as if it lay in the table."""
        folder = f"{self.table}/data" if self.kind == ICEBERG else self.table
        return (file.path if self.covers(file) else f"{folder}/{file.name}").split("/")

    def is_in(self, file: File, folder: str) -> bool:
        """Whether a live file is in the partition of a folder like desk=sport, or of a pattern."""
        spelt = folder.replace("+", " ") if self.kind == ICEBERG else folder
        [(key, wanted)] = partition_of([spelt]).items()
        if key not in file.partition:
            raise InputError(
                f'Not every file of {self.table} is partitioned by "{key}", so the folder {folder} '
                "may lack some of its rows. Name the whole table, and choose rows with `where`."
            )
        value, wanted = (hive_spelling(text or "") for text in (file.partition[key], wanted))
        return value == wanted or (glob.has_magic(folder) and fnmatchcase(value, wanted))

    def covers(self, file: File) -> bool:
        return file.path.startswith(f"{self.table}/")

    def replaces(self, file: File) -> bool:
        """Whether the file is no data by the listing alone: the log decides, or it is the log."""
        is_metadata = self.kind == ICEBERG and file.path.startswith(f"{self.table}/metadata/")
        return is_metadata or (self.is_read and self.covers(file))

    def live_files(self) -> list[File]:
        """Empty, unless the log is read."""
        if not self.is_read:
            return []
        if self.kind == DELTA:
            return delta.live_files(self.table)
        from tagscore.inputs.discover import iceberg

        return iceberg.files_in_folder(self.table)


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
    """The files as the logs behind any links have them, if at all, and those logs."""

    @cache
    def resolve(path: str) -> str:
        """Like `os.path.realpath`, but each folder is looked at once."""
        parent, _, name = path.rpartition("/")
        is_plain = parent and name not in ("", ".", "..") and not os.path.islink(path)
        return f"{resolve(parent)}/{name}" if is_plain else os.path.realpath(path)

    local = (file.path for file in files if not is_remote(file.path))
    targets = {path: resolve(path) for path in local if resolve(path) != path}
    folders = {os.path.dirname(target) for target in targets.values()}
    logs = {log for folder in folders for log in _logs_above(folder)}
    logs |= {TableLog(kind, folder) for folder in folders for kind in _kinds_at(folder)}
    for log in logs:
        live = {resolve(file.path): file for file in log.live_files()}
        logged = {
            path: live.get(target)
            for path, target in targets.items()
            if log.replaces(File(target, {}))
        }
        files = [
            replace(found, path=file.path, partition=file.partition)
            for file in files
            if (found := logged.get(file.path, file))
        ]
    return files, sorted(logs)


def refuse_unread(place: str, logs: list[TableLog]) -> None:
    if not logs:
        return
    kind, table = logs[0]
    remedy = "Export its current rows as plain Parquet"
    if kind in _READERS:
        remedy = f"Install tagscore's extra `{_READERS[kind].extra}`"
    raise InputError(
        f"{place}: {table} is {kind}. Only its log knows which files are live, and that is not "
        f"read. {remedy}. If no file in it is ever removed or left by a failed job, add "
        "unread_table_log to `accept_findings`."
    )


def _logs_above(folder: str) -> Iterator[TableLog]:
    """Of the tables in whose partition, or folder of data, it lies."""
    table, _, step = folder.rpartition("/")
    while ("=" in step or step == "data") and table and not table.endswith(":/"):
        with storage.unless_denied():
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
