"""The cache in OUTPUT/state. An entry is a folder of files, named by a digest of what made it."""

import hashlib
import json
import re
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from tagscore.runtime import storage
from tagscore.runtime.log import log

SEAL = "seal.json"  # an entry's checksums, stored last
UNUSED_DAYS = 35  # a config that has not run for this long loses its entries
_AFTER_COUNTING = ("results/", "outputs/", "baselines/", "sql/views/")


class Record(BaseModel):
    """What travels to a worker or enters a key. By default, JSON would make infinity null."""

    model_config = ConfigDict(ser_json_inf_nan="constants")


def digest(*values: Any) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with the code that makes entries, and with the libraries whose hashes they hold."""
    return digest(pl.__version__, duckdb.__version__, digest_code(Path(__file__).parents[1]))


def digest_code(package: Path) -> str:
    """A digest of the package's code, except for the folders that only use what was counted.

    Naming what is left out, and not what is in, means that a new or moved file is never missed.
    """
    texts = {
        name: (package / name).read_text(encoding="utf-8")
        for name in storage.walk(str(package))
        if name.endswith((".py", ".sql")) and not name.startswith(_AFTER_COUNTING)
    }
    return digest(texts)


@dataclass(frozen=True)
class Entry:
    """A finished job's files."""

    name: str
    path: str  # in the output, where workers reach it
    folder: Path  # on this machine: the same place, or a download
    is_reused: bool  # whether it was there before this run


@contextmanager
def building(entry: str, scratch: Path) -> Iterator[Path]:
    """A folder to fill, which becomes the entry at that path only if nothing goes wrong."""
    with tempfile.TemporaryDirectory(dir=scratch) as parent:
        folder = Path(parent, "entry")
        folder.mkdir()
        yield folder
        checksums = {file.name: _checksum(file) for file in folder.iterdir()}
        (folder / SEAL).write_text(json.dumps([digest(checksums), checksums]))
        if not storage.is_file(f"{entry}/{SEAL}"):  # a cluster may run a task twice
            storage.move_folder(folder, entry, last=SEAL)


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total


class Folds(BaseModel):
    """Which days of a shard are stored as one. See states/store/days.py."""

    cuts: list[date] = []
    # For each stored day, in order: the first and the last day that it stands for.
    spans: list[tuple[date, date]] = []


class Footer(BaseModel):
    """What a Parquet file says of itself, as long as it has that stamp."""

    stamp: str
    rows: int
    columns: list[str]
    nested: list[str]  # those of them that hold lists or objects


class Manifest(BaseModel):
    """What one config keeps from run to run."""

    used_at: float = 0
    keys: set[str] = set()  # the names of the entries that it needs
    groups: list[list[str]] = []  # the partitions or files that are counted together
    footers: dict[str, dict[str, Footer]] = {}  # by source and path
    folds: dict[str, Folds] = {}  # by a digest of the shard and the settings


class Cache:
    """One run's use of the cache, which several configs may share."""

    def __init__(self, root: str, config_name: str, scratch: Path) -> None:
        self._root = root
        self._scratch = scratch
        self._manifest_path = f"{root}/configs/{digest(config_name)}.json"
        self.manifest = _read_manifest(self._manifest_path)
        self._verified: dict[str, Path] = {}
        self._claimed: set[str] = set()
        self._were_missing: set[str] = set()

    def path(self, name: str) -> str:
        return f"{self._root}/entries/{name}"

    def claim(self, names: Iterable[str]) -> set[str]:
        """Keep these entries, through a crash too. Returns those that are absent or damaged."""
        wanted = set(names)
        if not wanted:
            return set()
        self._claimed |= wanted
        self.manifest.keys |= wanted
        self._save_manifest()
        missing = {name for name in wanted if not self._verify(name)}
        for name in missing:
            storage.remove(self.path(name))
        self._were_missing |= missing
        return missing

    def open(self, name: str) -> Entry:
        if not self._verify(name):
            raise OSError(f"{self.path(name)} was removed or damaged during the run")
        return Entry(name, self.path(name), self._verified[name], name not in self._were_missing)

    def recheck(self) -> None:
        """Trust nothing that was verified so far."""
        self._verified.clear()
        self._claimed.clear()

    def sweep(self) -> None:
        """After a finished run: remove what no config uses any more."""
        try:
            self._sweep()
        except OSError as error:
            log.warning("Unused state could not be removed: %s", error)

    def _sweep(self) -> None:
        self.manifest.keys = set(self._claimed)
        self._save_manifest()
        in_use: set[str] = set()
        for name in self._made_by_tagscore("configs"):
            path = f"{self._root}/configs/{name}"
            manifest = _read_manifest(path)
            if time.time() - manifest.used_at < UNUSED_DAYS * 86_400:
                in_use |= manifest.keys
            else:
                storage.remove(path)
        for name in self._made_by_tagscore("entries") - in_use:
            storage.remove(self.path(name))

    def _made_by_tagscore(self, folder: str) -> set[str]:
        names = storage.children(f"{self._root}/{folder}")
        return {name for name in names if re.fullmatch(r"\.?[0-9a-f]{32}(\.json)?", name)}

    def _save_manifest(self) -> None:
        self.manifest.used_at = time.time()
        storage.write_bytes(self._manifest_path, self.manifest.model_dump_json().encode())

    def _verify(self, name: str) -> bool:
        """Whether the entry's files have the checksums in its seal. Those on S3 are downloaded."""
        if name in self._verified:
            return True
        entry = self.path(name)
        folder = self._scratch / "entries" / name if storage.is_remote(entry) else Path(entry)
        try:
            sealed, checksums = json.loads(storage.read_bytes(f"{entry}/{SEAL}"))
            if sealed != digest(checksums):
                return False
            for file, checksum in checksums.items():
                if storage.is_remote(entry):
                    storage.copy_file(f"{entry}/{file}", str(folder / file))
                if _checksum(folder / file) != checksum:
                    return False
        except (FileNotFoundError, NotADirectoryError, TypeError, ValueError):
            return False
        self._verified[name] = folder
        return True


def _read_manifest(path: str) -> Manifest:
    try:
        return Manifest.model_validate_json(storage.read_bytes(path))
    except (FileNotFoundError, ValidationError):
        return Manifest()
