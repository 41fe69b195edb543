"""A user's file: its format, and its Hive partition."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote

from tagscore.configs.errors import InputError

Format = Literal["parquet", "csv", "json"]
Partition = dict[str, str | None]

_FORMATS: dict[Format, str] = {
    "parquet": r"[^.]*|.*\.(parquet|parq|pq)",
    "csv": r".*\.(csv|tsv|txt)(\.gz)?",
    "json": r".*\.(jsonl|ndjson|json)(\.gz)?",
}
_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class File:
    """One of the user's files, as a listing shows it."""

    path: str
    partition: Partition

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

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


def partition_of(folders: Iterable[str]) -> Partition:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(key): None if value in ("", _NULL) else unquote(value) for key, value in pairs}
