"""Which files an input's path stands for, and the Hive partition of each."""

import glob
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import quote, unquote

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.flows.runtime import storage

Format = Literal["parquet", "csv", "json"]
Partition = dict[str, str | None]

_FORMATS: dict[Format, str] = {
    "parquet": r"[^.]*|.*\.(parquet|parq|pq)",
    "csv": r".*\.(csv|tsv|txt)(\.gz)?",
    "json": r".*\.(jsonl|ndjson|json)(\.gz)?",
}
_NULL = "__HIVE_DEFAULT_PARTITION__"
_NOT_DATA = re.compile(r"[_.].*|readme.*|.*\.(md|crc)|.*_\$folder\$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: str
    partition: Partition

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def format(self) -> Format:
        for name, pattern in _FORMATS.items():
            if re.fullmatch(pattern, self.name, re.IGNORECASE):
                return name
        raise InputError(
            f"{self.path} is not a Parquet, CSV, TSV or JSON Lines file by its name. "
            "Save it as one of these, or start its name with _ to leave it out of a folder."
        )


def partition_name(partition: Partition) -> str:
    return "/".join(f"{key}={'(none)' if it is None else it}" for key, it in partition.items())


def partition_folder(partition: Partition) -> str:
    return "/".join(
        f"{quote(key, safe='')}={quote(value or _NULL, safe='')}"
        for key, value in partition.items()
    )


def find_files(place: str, path: str, marker: str | None = None) -> tuple[list[File], list[File]]:
    """The files that are ready, and those that still wait for their marker."""
    root, names = _expand(path)
    ready: list[File] = []
    waiting: list[File] = []
    for name in names:
        *folders, base = name.split("/")
        if base == marker or (_NOT_DATA.fullmatch(base) and f"{root}/{name}" != path):
            continue
        file = File(f"{root}/{name}", _partition(folders))
        (ready if marker is None or _is_marked(root, folders, marker) else waiting).append(file)
    if waiting and not ready:
        raise NotReadyError(f"{place}: nothing in {path} has the marker {marker} yet.")
    if not ready:
        raise NotReadyError(f"{place}: there are no files at {path}. Check the path.")
    return ready, waiting


def _expand(path: str) -> tuple[str, list[str]]:
    """A root folder, and the files below it that the path means."""
    if storage.is_file(path):
        root, _, name = path.rpartition("/")
        return root, [name]
    if storage.is_folder(path):
        return path, storage.walk(path, _is_visible)
    steps = path.split("/")
    for fixed in range(len(steps) - 1, 0, -1):
        root = "/".join(steps[:fixed])
        if (
            glob.has_magic(steps[fixed])
            and "://" not in f"{root}/"[-3:]
            and storage.is_folder(root)
        ):
            # Partition folders that the pattern spells out still give their keys.
            while "=" in steps[fixed - 1]:
                fixed -= 1
            root = "/".join(steps[:fixed])
            names = storage.walk(root, _is_visible)
            return root, [name for name in names if _matches(name.split("/"), steps[fixed:])]
    return path, []


def _is_visible(folder: str) -> bool:
    return not folder.startswith(("_", "."))


def _matches(steps: list[str], pattern: list[str]) -> bool:
    """Whether a path, or a folder on the way to it, fits the pattern."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return _matches(steps, pattern[1:]) or _matches(steps[1:], pattern)
    return fnmatchcase(steps[0], pattern[0]) and _matches(steps[1:], pattern[1:])


def _partition(folders: list[str]) -> Partition:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(key): None if value in ("", _NULL) else unquote(value) for key, value in pairs}


def _is_marked(root: str, folders: list[str], marker: str) -> bool:
    """A partition needs a marker of its own: one at the root may be from an earlier night."""
    outermost = next((depth for depth, name in enumerate(folders, 1) if "=" in name), 0)
    return any(
        storage.is_file("/".join([root, *folders[:depth], marker]))
        for depth in range(len(folders), outermost - 1, -1)
    )
