"""The cache in OUTPUT/state. An entry is a folder of files, named by a digest of what made it."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import duckdb
import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from tagscore.runtime import storage
from tagscore.runtime.entries import Entry, is_sealed, with_checksum, without_checksum
from tagscore.runtime.log import log

UNUSED_DAYS = 35  # a config that has not run for this long loses its entries

# The stages that make entries, each with the code that has no part in those.
Stage = Literal["inputs", "shards", "states"]
_AFTER_STATES = (
    *("results/", "outputs/", "baselines/", "drilldown/", "sql/views/", "sql/drilldown/"),
    *("editors/", "sql/editors/", "flows/", "starter/", "api/", "cli/", "demo.py"),
)
_AFTER_SHARDS = ("matching/", "states/", "metrics/", "sql/shards/", "sql/states/", "sql/merge/")
_UNINVOLVED: dict[Stage, tuple[str, ...]] = {
    "inputs": (*_AFTER_STATES, *_AFTER_SHARDS, "shards/"),
    "shards": (*_AFTER_STATES, *_AFTER_SHARDS),
    "states": _AFTER_STATES,
}


class Record(BaseModel):
    """What travels to a worker or enters a key. By default, JSON would make infinity null."""

    model_config = ConfigDict(ser_json_inf_nan="constants")


def digest(*values: Any) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:32]


@cache
def code_version(stage: Stage = "states") -> str:
    """Changes with the code that shapes its entries, and the libraries whose hashes those hold."""
    package = Path(__file__).parents[1]
    texts = {name: (package / name).read_text(encoding="utf-8") for name in code_of(stage, package)}
    return digest(pl.__version__, duckdb.__version__, texts)


def code_of(stage: Stage, package: Path) -> list[str]:
    """Naming what is left out, and not what is in, means that no new or moved file is missed."""
    names = (name for name in storage.walk(str(package)) if name.endswith((".py", ".sql")))
    return [name for name in names if not name.startswith(_UNINVOLVED[stage])]


class Folds(BaseModel):
    """Which days of a shard are stored as one. See states/store/folds.py."""

    cuts: list[date] = []
    # For each stored day, in order: the first and the last day that it stands for.
    spans: list[tuple[date, date]] = []
    is_a_plan: bool = False  # until the shard is counted, any day may be in it


class Footer(BaseModel):
    """What a Parquet file and its table say of it, as long as it has that stamp."""

    stamp: str
    rows: int
    columns: list[str]
    nested: list[str]  # those of them that hold lists or objects
    table: str = ""  # a digest of the columns that its table had, if it is in one
    is_renamed: bool = False  # whether that table has other names than the file
    absent: list[str] = []  # the columns and nested fields that this table has, and the file lacks
    article: str  # the config's name for its column of ids
    id_bytes: int  # that this takes, encoded but not compressed


class Manifest(BaseModel):
    """What one config keeps from run to run."""

    used_at: float = 0
    keys: set[str] = set()  # the names of the entries that it needs
    groups: list[list[str]] = []  # the partitions or files that are counted together
    footers: dict[str, dict[str, Footer]] = {}  # by source and path
    folds: dict[str, Folds] = {}  # by a digest of the shard and the settings
    homes: dict[str, list[int]] = {}  # by a digest of the shard and of all before it
    id_samples: dict[str, tuple[float, float]] = {}  # by a digest of the file


class Cache:
    """One run's use of the cache, which several configs may share."""

    def __init__(self, root: str, config_name: str) -> None:
        self._root = root
        self._manifest_path = f"{root}/configs/{digest(config_name)}"
        self.manifest = _read_manifest(self._manifest_path)
        self._claimed: set[str] = set()
        self._were_missing: set[str] = set()
        self._is_usable: Callable[[str], bool] = is_sealed

    def path(self, name: str) -> str:
        return f"{self._root}/entries/{name}"

    def claim(self, names: Iterable[str]) -> set[str]:
        """Keep these entries, through a crash too. Returns those that have to be made."""
        wanted = sorted(names)
        self._claimed.update(wanted)
        if not self.manifest.keys.issuperset(wanted):
            self.manifest.keys.update(wanted)
            self._save_manifest()
        are_usable = storage.map_files(self._is_usable, [self.path(name) for name in wanted], str)
        missing = set(wanted).difference(compress(wanted, are_usable))
        for name in missing:
            storage.remove(self.path(name))
        self._were_missing |= missing
        return missing

    def open(self, name: str) -> Entry:
        return Entry(self.path(name), is_reused=name not in self._were_missing)

    def start_over(self) -> None:
        self._claimed.clear()

    def distrust(self) -> None:
        """Damage seldom comes alone. From now on, an entry is read whole before it is used."""
        self._is_usable = lambda path: Entry(path).is_sound()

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
        return {name for name in names if re.fullmatch(r"\.?[0-9a-f]{32}(\.\w+)?", name)}

    def _save_manifest(self) -> None:
        self.manifest.used_at = time.time()
        content = self.manifest.model_dump_json().encode()
        storage.write_bytes(self._manifest_path, with_checksum(content))


def _read_manifest(path: str) -> Manifest:
    try:
        return Manifest.model_validate_json(without_checksum(storage.read_bytes(path)) or b"")
    except (FileNotFoundError, ValidationError):
        return Manifest()
