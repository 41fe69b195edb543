"""Stored work under OUTPUT/state: folders of files, named by a digest of all they depend on."""

import hashlib
import json
import logging
import re
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from tagscore.runtime import storage

SEAL = "seal.json"  # an entry's checksums, stored last
UNUSED_DAYS = 35  # a config that has not run for this long loses its state
_AFTER_COUNTING = ("results/", "outputs/", "baselines/", "sql/views/")


def digest(*parts: Any) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with the code that makes entries, and with the libraries whose hashes they hold."""
    return digest(pl.__version__, duckdb.__version__, digest_code(Path(__file__).parents[1]))


def digest_code(package: Path) -> str:
    """A digest of all of the package's code, but for the parts that only use what was counted.

    Those are named, and the rest is not, so that a new or moved file is never missed.
    """
    texts = {}
    for name in storage.walk(str(package)):
        if name.endswith((".py", ".sql")) and not name.startswith(_AFTER_COUNTING):
            texts[name] = (package / name).read_bytes().hex()
    return digest(texts)


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total


@contextmanager
def building(entry: str, scratch: Path) -> Iterator[Path]:
    """A folder to fill, which becomes the entry only if nothing goes wrong."""
    with tempfile.TemporaryDirectory(dir=scratch) as parent:
        folder = Path(parent, "entry")
        folder.mkdir()
        yield folder
        checksums = {file.name: _checksum(file) for file in folder.iterdir()}
        (folder / SEAL).write_text(json.dumps([digest(checksums), checksums]))
        if not storage.is_file(f"{entry}/{SEAL}"):  # a cluster may run a task twice
            storage.move_folder(folder, entry, last=SEAL)


class Manifest(BaseModel):
    """What one config keeps from run to run."""

    used_at: float = 0
    keys: set[str] = set()  # the entries that it needs
    packs: list[list[str]] = []  # the partitions that share a shard
    disjoint: set[str] = set()  # id lists that are proven to share no article


class Cache:
    """One run's use of the state folder, which several configs may share."""

    def __init__(self, root: str, config_name: str, scratch: Path) -> None:
        self._root, self._scratch = root, scratch
        self._manifest_path = f"{root}/configs/{digest(config_name)}.json"
        self.manifest = _read_manifest(self._manifest_path)
        self._opened: dict[str, Path] = {}
        self._claimed: set[str] = set()

    def path(self, key: str) -> str:
        return f"{self._root}/entries/{key}"

    def claim(self, keys: Iterable[str]) -> list[str]:
        """Keep these entries, through a crash too. Returns the keys that are yet to be built."""
        wanted = list(dict.fromkeys(keys))
        self._claimed.update(wanted)
        self.manifest.keys.update(wanted)
        self._save()
        missing = [key for key in wanted if not self._verify(key)]
        for key in missing:
            storage.remove(self.path(key))
        return missing

    def open(self, key: str) -> Path:
        """A local folder with the entry's files."""
        if not self._verify(key):
            raise OSError(f"{self.path(key)} was removed or damaged during the run")
        return self._opened[key]

    def recheck(self) -> None:
        """Trust nothing that was verified so far."""
        self._opened.clear()
        self._claimed.clear()

    def sweep(self) -> None:
        """After a finished run: remove what no config uses any more."""
        try:
            self._sweep()
        except OSError as error:
            logging.getLogger("tagscore").warning("Unused state could not be removed: %s", error)

    def _sweep(self) -> None:
        self.manifest.keys = set(self._claimed)
        self._save()
        in_use: set[str] = set()
        for name in self._own("configs"):
            path = f"{self._root}/configs/{name}"
            manifest = _read_manifest(path)
            if time.time() - manifest.used_at < UNUSED_DAYS * 86_400:
                in_use |= manifest.keys
            else:
                storage.remove(path)
        for key in self._own("entries") - in_use:
            storage.remove(self.path(key))

    def _own(self, folder: str) -> set[str]:
        names = storage.children(f"{self._root}/{folder}")
        return {name for name in names if re.fullmatch(r"\.?[0-9a-f]{32}(\.json)?", name)}

    def _save(self) -> None:
        self.manifest.used_at = time.time()
        storage.write_bytes(self._manifest_path, self.manifest.model_dump_json().encode())

    def _verify(self, key: str) -> bool:
        if key in self._opened:
            return True
        entry = self.path(key)
        folder = self._scratch / "entries" / key if storage.is_remote(entry) else Path(entry)
        try:
            sealed, checksums = json.loads(storage.read_bytes(f"{entry}/{SEAL}"))
            if sealed != digest(checksums):
                return False
            for name, checksum in checksums.items():
                if storage.is_remote(entry):
                    storage.copy_file(f"{entry}/{name}", str(folder / name))
                if _checksum(folder / name) != checksum:
                    return False
        except (FileNotFoundError, NotADirectoryError, TypeError, ValueError):
            return False
        self._opened[key] = folder
        return True


def _read_manifest(path: str) -> Manifest:
    try:
        return Manifest.model_validate_json(storage.read_bytes(path))
    except (FileNotFoundError, ValidationError):
        return Manifest()
