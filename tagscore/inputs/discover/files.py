"""A user's file: its format, and its Hive partition."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote, unquote

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.object_stores import checked_url, is_remote
from tagscore.runtime.cache import digest

Format = Literal["parquet", "csv", "json"]
Partition = dict[str, str | None]
Fields = dict[str, Any]  # by name: the `Fields` within that one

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
_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.0+|(\.\d*[1-9])0*)?(?:Z|\+00(?::?00)?)?(?=/|$)"
)


@dataclass(frozen=True)
class TableColumns:
    """What a table's log says that its columns are now. Its older files may have others."""

    fields: Fields
    # Iceberg may change its partition keys. It knows a field by its id, and may rename it.
    keys: list[str] = field(default_factory=list)
    names_by_id: dict[int, str] = field(default_factory=dict)
    # For files that have no ids: by "PARENT.NAME", with the id of the parent, or else 0.
    ids_by_name: dict[str, int] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return digest(self)


def fields_of(kind: pa.DataType) -> Fields:
    """Those of an object, or of a list's objects, at any depth."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return fields_of(kind.value_type)
    return {each.name: fields_of(each.type) for each in kind} if pa.types.is_struct(kind) else {}


@dataclass(frozen=True)
class Result:
    """A query's rows, or those of one period, as a Parquet file in scratch space."""

    location: str
    checksum: str


@dataclass(frozen=True)
class File:
    """One of the user's files, as a listing shows it. A query's result is one too."""

    path: str  # of a query, its place in the config, and any period
    partition: Partition
    table: TableColumns | None = None
    deleted: str = ""  # the rows that its table's log takes back, from `pack_rows`
    result: Result | None = None

    @property
    def location(self) -> str:
        return self.result.location if self.result else self.path

    @property
    def is_of_an_older_layout(self) -> bool:
        """Whether it was written before its table had the partition keys that it has now."""
        return bool(self.table and not self.partition.keys() >= set(self.table.keys))

    def version(self, stamp: str) -> str:
        """A text that changes whenever its rows do, from the stamp of what is at its location."""
        return self.result.checksum if self.result else stamp + self.deleted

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
        if self.table or self.result or "." not in self.name:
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


def hive_spelling(text: str) -> str:
    """Writers spell a timestamp in UTC in many ways, and Hive like 2026-03-01 10:00:00."""
    return _TIMESTAMP.sub(r"\1 \2\3", text)


def pack_rows(numbers: npt.NDArray[np.integer]) -> str:
    """Some rows of a file, by their numbers from 0, as a short text."""
    if not len(numbers):
        return ""
    is_named = np.zeros(numbers.max() + 1, np.bool_)
    is_named[numbers] = True
    return b64encode(zlib.compress(np.packbits(is_named).tobytes())).decode()


def unpack_rows(packed: str) -> npt.NDArray[np.bool_]:
    """For each row, at least up to the last that was packed, whether it was."""
    bits = zlib.decompress(b64decode(packed)) if packed else b""
    return np.unpackbits(np.frombuffer(bits, np.uint8)).view(np.bool_)


def logged_path(location: str) -> str:
    """The path of a file that a table's log names in full."""
    local = re.sub("^file:(//)?", "", location)
    try:
        return checked_url(local) if is_remote(local) else local
    except ValueError as error:
        raise InputError(f"A table's log names {location}, which {error}.") from None
