"""OUTPUT/runs and OUTPUT/latest. A run counts as published once its runs.parquet is there."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, RunError
from tagscore.configs.model import Config
from tagscore.results.table import TABLES, conform
from tagscore.runtime import storage
from tagscore.runtime.run import Run, is_abandoned

REPORT = "report.html"
_FILES = {REPORT, *(f"{name}.parquet" for name in TABLES)}
_LAST = "runs.parquet"
_RUN_ID = re.compile(r"\d{8}T\d{12}Z-for-\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class StoredRun:
    output: str
    id: str

    @property
    def folder(self) -> str:
        return f"{self.output}/runs/{self.id}"

    @property
    def as_of(self) -> date:
        return date.fromisoformat(self.id[-10:])

    @property
    def is_whole(self) -> bool:
        return storage.is_file(f"{self.folder}/{_LAST}")

    def scan(self, table: str) -> pl.LazyFrame:
        """With today's columns, even if the run is older than some of them or than the table."""
        file = f"{self.folder}/{table}.parquet"
        if not storage.is_file(file):
            return pl.LazyFrame(schema=TABLES[table].schema)
        source = storage.read_bytes(file) if storage.is_remote(file) else file
        stored = storage.scan_file(source)
        try:
            names = stored.collect_schema()
        except pl.exceptions.PolarsError:
            raise RunError(f"{file} is damaged. Restore it, or remove its run's folder.") from None
        return conform(table, stored, [it for it in names if it not in TABLES[table].columns])


def _listed(output: str) -> list[StoredRun]:
    names = storage.children(f"{output}/runs")
    return [StoredRun(output, name) for name in names if _RUN_ID.fullmatch(name)]


def published_runs(output: str) -> list[StoredRun]:
    """In the order in which they started."""
    return [run for run in _listed(output) if run.is_whole]


def published_files(output: str) -> dict[str, list[str]]:
    """Every published run's Parquet files, by table. One listing finds them all."""
    files: dict[str, list[str]] = defaultdict(list)
    folder = f"{output}/runs"
    paths = set(storage.walk(folder)) if storage.is_folder(folder) else set()
    for path in sorted(paths):
        run_id, _, file = path.partition("/")
        if _RUN_ID.fullmatch(run_id) and f"{run_id}/{_LAST}" in paths and file.endswith(".parquet"):
            files[file.removesuffix(".parquet")].append(f"{folder}/{path}")
    return files


def _named(runs: list[StoredRun], name: str) -> Iterator[StoredRun]:
    for run in runs:
        if name in run.scan("runs").select("name").collect()["name"]:
            yield run


def last_run(run: Run) -> StoredRun | None:
    """The run of the same name that started last."""
    return next(_named(_listed(run.config.output)[::-1], run.config.name), None)


def _by_date(output: str) -> list[StoredRun]:
    return sorted(_listed(output), key=lambda run: (run.as_of, run.id), reverse=True)


def history(run: Run, include_own_date: bool = False) -> Iterator[StoredRun]:
    """The newest run of the same name for each earlier date, going back in time."""
    seen = set() if include_own_date else {run.as_of}
    earlier = [it for it in _by_date(run.config.output) if it.as_of <= run.as_of]
    for stored in _named(earlier, run.config.name):
        if stored.as_of not in seen:
            seen.add(stored.as_of)
            yield stored


def check_output(config: Config) -> None:
    """Every run replaces `latest`, so that must not be something of the user's."""
    latest = f"{config.output}/latest"
    if os.path.islink(latest) and os.readlink(latest).startswith("runs/"):
        return
    if storage.is_file(latest) or os.path.islink(latest) or set(storage.children(latest)) - _FILES:
        raise InputError(f"{latest} holds more than tagscore put there. Name another `output`.")


def publish(run: Run, folder: Path) -> StoredRun:
    output = run.config.output
    for file in folder.iterdir():
        with file.open("rb") as stream:
            os.fsync(stream.fileno())
    stored = StoredRun(output, run.id)
    storage.move_folder(folder, stored.folder, last=_LAST)
    if storage.is_remote(output):
        _copy_latest(output)
        for other in _listed(output):
            if is_abandoned(other.id) and not other.is_whole:
                storage.remove(other.folder)
    else:
        link, latest = run.scratch / "latest", Path(output, "latest")
        link.symlink_to(f"runs/{_newest(output).id}")
        if latest.is_dir() and not latest.is_symlink():  # as a copy of the output has it
            latest.rename(run.scratch / "copied")
        link.replace(latest)
    return stored


def _newest(output: str) -> StoredRun:
    return next(run for run in _by_date(output) if run.is_whole)


def _copy_latest(output: str) -> None:
    """Copies again if another run was published meanwhile, so the last copy is the right one."""
    copied = None
    while (newest := _newest(output)) != copied:
        names = sorted(_FILES & set(storage.children(newest.folder)), key=lambda it: it == _LAST)
        for name in set(storage.children(f"{output}/latest")) - set(names):
            storage.remove(f"{output}/latest/{name}")
        for name in names:
            storage.copy_file(f"{newest.folder}/{name}", f"{output}/latest/{name}")
        copied = newest
