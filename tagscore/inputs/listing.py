"""Which files an input's path stands for, and the Hive partition of each."""

import glob
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import quote, unquote

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.runtime import storage

Format = Literal["parquet", "csv", "json"]
Folder = tuple[str, ...]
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
    """One of the user's files, as a listing shows it."""

    path: str
    partition: Partition

    @property
    def name(self) -> str:
        return _base_name(self.path)

    @property
    def compression(self) -> str | None:
        return "gzip" if self.name.lower().endswith(".gz") else None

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
    """As people read it, like "date=2026-03-01/desk=sport"."""
    return "/".join(
        f"{key}={'(none)' if value is None else value}" for key, value in partition.items()
    )


def partition_folder(partition: Partition) -> str:
    """As Hive writes it."""
    return "/".join(
        f"{quote(key, safe='')}={quote(value or _NULL, safe='')}"
        for key, value in partition.items()
    )


def find_files(place: str, path: str, marker: str | None = None) -> tuple[list[File], list[File]]:
    """The files that are ready, and those that still wait for their marker."""
    root, names = _expand(path)
    if not storage.is_file(path):  # a file that is named outright is data, whatever its name
        names = [name for name in names if not _NOT_DATA.fullmatch(_base_name(name))]
    names = [name for name in names if _base_name(name) != marker]
    folders = [tuple(name.split("/")[:-1]) for name in names]
    marked = _marked(root, set(folders), marker) if marker else set(folders)
    ready, waiting = [], []
    for name, folder in zip(names, folders, strict=True):
        file = File(f"{root}/{name}", _partition(folder))
        if folder in marked:
            ready.append(file)
        else:
            waiting.append(file)
    if waiting and not ready:
        raise NotReadyError(f"{place}: nothing in {path} has the marker {marker} yet.")
    if not ready:
        raise NotReadyError(f"{place}: there are no files at {path}. Check the path.")
    return ready, waiting


def _base_name(path: str) -> str:
    return path.rpartition("/")[2]


def _expand(path: str) -> tuple[str, list[str]]:
    """A root folder, and the files below it that the path means."""
    if storage.is_file(path):
        root, _, name = path.rpartition("/")
        return root, [name]
    if storage.is_folder(path):
        return path, storage.walk(path, _is_visible)
    steps = path.split("/")  # the first `fixed` of them are a folder, and the rest a pattern
    for fixed in range(len(steps) - 1, 0, -1):
        root = "/".join(steps[:fixed])
        has_bucket = not f"{root}/".endswith("://")
        if glob.has_magic(steps[fixed]) and has_bucket and storage.is_folder(root):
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


def _partition(folders: Folder) -> Partition:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(key): None if value in ("", _NULL) else unquote(value) for key, value in pairs}


def _marked(root: str, folders: set[Folder], marker: str) -> set[Folder]:
    """An outer marker may be from an earlier night. So it counts for no partition if it is at the
    root, nor if any folder below it has a marker of its own."""

    def outwards(folder: Folder) -> list[Folder]:
        """The folder and its parents, up to its outermost partition."""
        outermost = next((depth for depth, name in enumerate(folder, 1) if "=" in name), 0)
        return [folder[:depth] for depth in range(len(folder), outermost - 1, -1)]

    places = {place for folder in folders for place in outwards(folder)}
    found = {place for place in places if storage.is_file("/".join([root, *place, marker]))}
    innermost = found - {outer for place in found for outer in outwards(place)[1:]}
    return {
        folder for folder in folders if folder in found or innermost.intersection(outwards(folder))
    }
