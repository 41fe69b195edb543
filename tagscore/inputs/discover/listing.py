"""Which files an input's path stands for, and which still wait for a marker like _SUCCESS."""

import glob
import os
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.inputs.discover import table_logs
from tagscore.inputs.discover.files import SUFFIX, File, partition_of
from tagscore.inputs.discover.table_logs import TableLog
from tagscore.object_stores import arrow_name, bucket_of, is_remote
from tagscore.runtime import storage

_NOT_DATA = re.compile(
    rf"[_.].*|.*\.(md|crc)|.*_\$folder\$|readme.*\.txt|readme(?!.*{SUFFIX}).*", re.IGNORECASE
)


class Listing(NamedTuple):
    ready: list[File]
    waiting: list[File]  # for their marker
    unread_logs: list[TableLog]  # which may say that some of these files are removed


def find_files(place: str, path: str, marker: str | None = None) -> Listing:
    """`place` is the input's key in the config, for messages."""
    _require_readable_name(path)
    if _is_one_file(path):  # a file that is named outright is data, whatever its name
        root = path.rpartition("/")[0]
        found = _Found(files=[File(path, {})], committed=[], logs=[])
    else:
        root, pattern = _split_glob(path)
        found = _search(root, pattern)
    files, committed = [file for file in found.files if file.name != marker], found.committed
    marked = with_a_marker(root, files, marker) if marker else {file.path for file in files}
    ready = sorted([*committed, *(file for file in files if file.path in marked)], key=_by_path)
    waiting = [file for file in files if file.path not in marked]
    if waiting and not ready:
        raise NotReadyError(f"{place}: {why_none_is_ready(root, path, str(marker))}")
    if not ready and any(log.is_read for log in found.logs):
        raise NotReadyError(f"{place}: the newest version of the table has no rows in {path}.")
    if not ready:
        table_logs.refuse_unread(place, found.logs)  # a shallow clone has nothing but its log
        _require_bucket(place, path)
        raise NotReadyError(f"{place}: there are no files at {path}. Check the path.")
    return Listing(ready, waiting, [log for log in found.logs if not log.is_read])


class _Found(NamedTuple):
    files: list[File]
    committed: list[File]  # by a table's log, so they need no marker
    logs: list[TableLog]


def _search(root: str, pattern: list[str]) -> _Found:
    below = storage.walk(root, _is_worth_entering) if _is_folder(root) else []
    files = [
        File("/".join([root, *steps]), partition_of(steps[:-1]))
        for steps in _data_among(below)
        if _matches(list(steps), pattern)
    ]
    for file in files:
        _require_readable_name(file.path)
    logs = [
        log
        for log in table_logs.find_logs(root, below)
        if log.kind == table_logs.DELTA or log.is_read or any(map(log.covers, files))
    ]
    committed: list[File] = []
    for log in logs:
        files = [file for file in files if not log.replaces(file)]
        committed += _files_meant(log, root, pattern)
    files, linked_logs = table_logs.follow_links(files)
    return _Found(files, committed, [*logs, *linked_logs])


def _files_meant(log: TableLog, root: str, pattern: list[str]) -> list[File]:
    """A table's file lies in the partition that its log says, whatever its folder is."""
    depth = log.table.count("/") + 1
    wanted = [*map(glob.escape, root.split("/")), *pattern]
    named = [step for step in [*root.split("/"), *pattern][depth:] if "=" in step]
    files = log.live_files()
    if named:
        by_name = [*wanted[:depth], "*" if "=" in wanted[-1] else wanted[-1]]
        files = [file for file in files if _matches([*log.table.split("/"), file.name], by_name)]
        files = [file for file in files if all(log.is_in(file, step) for step in named)]
    else:
        files = [file for file in files if _matches(log.steps_to(file), wanted)]
    above = partition_of(log.table.split("/")[root.count("/") + 1 :])
    return [replace(file, partition=above | file.partition) for file in files]


def _require_readable_name(path: str) -> None:
    if re.search("[\ud800-\udfff]", path):  # how Python keeps bytes that are not UTF-8
        shown = os.fsencode(path).decode(errors="backslashreplace")
        raise InputError(f"The name of {shown} is not UTF-8, so it cannot be read. Rename it.")
    if "//" in arrow_name(path):
        raise InputError(
            f"{path} has // in its key, which cannot be read. Move it to a key with single slashes."
        )


def _by_path(file: File) -> str:
    return file.path


def _is_one_file(path: str) -> bool:
    return storage.is_file(path) and not _is_folder(path)


def _is_folder(path: str) -> bool:
    """In a store, some tools mark a folder by an empty object with its very name."""
    if is_remote(path) and storage.is_file(path):
        return bool(storage.children(path))
    return storage.is_folder(path)


def _require_bucket(place: str, path: str) -> None:
    """Files may be late, but nobody should wait for a bucket."""
    with storage.unless_denied():
        if is_remote(path) and not storage.is_folder(bucket := bucket_of(path)):
            raise InputError(
                f"{place}: there is no bucket {bucket}. Check its name and the endpoint."
            )


def _split_glob(path: str) -> tuple[str, list[str]]:
    """A root folder, and the steps of the pattern below it."""
    if _is_folder(path):
        return path, []
    steps = path.split("/")
    for fixed in range(len(steps) - 1, 0, -1):
        root = "/".join(steps[:fixed])
        has_bucket = is_remote(root) or not is_remote(path)
        if glob.has_magic(steps[fixed]) and has_bucket and _is_folder(root):
            # Partition folders that the pattern spells out still give their keys.
            while "=" in steps[fixed - 1]:
                fixed -= 1
            return "/".join(steps[:fixed]), steps[fixed:]
    return path, []


def _is_worth_entering(folder: str) -> bool:
    return _is_visible(folder) or _is_hidden_partition(folder) or folder in table_logs.FOLDERS


def _is_visible(folder: str) -> bool:
    return not folder.startswith(("_", "."))


def _is_hidden_partition(folder: str) -> bool:
    return folder.startswith("_") and "=" in folder


def _data_among(names: list[str]) -> list[tuple[str, ...]]:
    """A folder like _dt=2026-03-01 is a partition, unless something visible stands beside it."""
    paths = [tuple(name.split("/")) for name in names]
    folders = {path[:depth] for path in paths for depth in range(1, len(path))}
    paths = [path for path in paths if not _NOT_DATA.fullmatch(path[-1]) and path not in folders]
    with_visible = {
        path[:depth] for path in paths for depth, step in enumerate(path) if _is_visible(step)
    }

    def is_entered(path: tuple[str, ...], depth: int) -> bool:
        step = path[depth]
        return _is_visible(step) or (
            _is_hidden_partition(step) and path[:depth] not in with_visible
        )

    return [path for path in paths if all(is_entered(path, depth) for depth in range(len(path)))]


def _matches(steps: list[str], pattern: list[str]) -> bool:
    """Whether a path, or a folder on the way to it, fits the pattern."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return _matches(steps, pattern[1:]) or _matches(steps[1:], pattern)
    return fnmatchcase(steps[0], pattern[0]) and _matches(steps[1:], pattern[1:])


Folder = tuple[str, ...]  # its steps from an input's root


def with_a_marker(root: str, files: list[File], marker: str) -> set[str]:
    """The paths of the files that are ready.

    An outer marker may be from an earlier night. So one in a partition counts only if no folder
    below it has its own, and the one at the root only for partitions with no newer file.
    """
    folders: dict[Folder, list[str]] = {}
    for file in files:
        folders.setdefault(tuple(file.path[len(root) + 1 :].split("/")[:-1]), []).append(file.path)
    places = {place for folder in folders for place in _outwards(folder)}
    found = {place for place in places if storage.is_file("/".join([root, *place, marker]))}
    innermost = found - {outer for place in found for outer in _outwards(place)[1:]}
    at_root = f"{root}/{marker}"
    finished_at = storage.modified_at(at_root) if storage.is_file(at_root) else None

    def is_ready(folder: Folder) -> bool:
        if folder in found or innermost.intersection(_outwards(folder)):
            return True
        is_partition = any("=" in step for step in folder)
        if finished_at is None or not is_partition:
            return False
        return all(storage.modified_at(path) <= finished_at for path in folders[folder])

    return {path for folder in folders if is_ready(folder) for path in folders[folder]}


def _outwards(folder: Folder) -> list[Folder]:
    """The folder and its parents, up to its outermost partition, or else to the root."""
    outermost = next((depth for depth, name in enumerate(folder, 1) if "=" in name), 0)
    return [folder[:depth] for depth in range(len(folder), outermost - 1, -1)]


def why_none_is_ready(root: str, path: str, marker: str) -> str:
    if storage.is_file(f"{root}/{marker}"):
        return f"every partition of {path} has files that are newer than {root}/{marker}."
    return f"nothing in {path} has the marker {marker} yet."
