"""A user's file: its format, and its Hive partition."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote

from tagscore.configs.errors import InputError

Format = Literal["parquet", "csv", "json"]
Partition = dict[str, str | None]

_COMPRESSIONS = {
    "gz": "gzip",
    "gzip": "gzip",
    "zst": "zstd",
    "zstd": "zstd",
    "bz2": "bz2",
    "lz4": "lz4",
}
_PACKED = rf"(\.({'|'.join(_COMPRESSIONS)}))?"
# Parquet is compressed within, and its name may say how.
_SUFFIXES: dict[Format, str] = {
    "parquet": rf"\.(parquet|parq|pq)(\.snappy|\.br|{_PACKED})",
    "csv": rf"\.(csv|tsv|txt){_PACKED}",
    "json": rf"\.(jsonl|ndjson|json){_PACKED}",
}
SUFFIX = f"(?i:{'|'.join(_SUFFIXES.values())})$"  # of any file that can be read
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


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
        """Of a text file."""
        return _COMPRESSIONS.get(self.name.lower().rpartition(".")[2])

    @property
    def is_tsv(self) -> bool:
        return bool(re.search(rf"(?i)\.tsv{_PACKED}$", self.name))

    @property
    def format(self) -> Format:
        if "." not in self.name:
            return "parquet"
        for name, suffix in _SUFFIXES.items():
            if re.search(f"(?i){suffix}$", self.name):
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
        f"{quote(key, safe='')}={quote(value or NULL_PARTITION, safe='')}"
        for key, value in partition.items()
    )


def partition_of(folders: Iterable[str]) -> Partition:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {
        unquote(key): None if value in ("", NULL_PARTITION) else unquote(value)
        for key, value in pairs
    }
