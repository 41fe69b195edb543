"""OUTPUT/runs and OUTPUT/latest. A run counts as published once its runs.parquet is there."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import compress
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.configs.errors import InputError, RunError
from tagscore.configs.model import ALL
from tagscore.object_stores import is_remote
from tagscore.results.catalog import TABLES
from tagscore.runtime import storage
from tagscore.runtime.run import RUN_ID, Run, date_of, is_abandoned

REPORT = "report.html"
_ROWS_AT_A_TIME = 20_000  # several chunks of a wide table are in memory at once
_LAST = "runs.parquet"
_IN_EVERY_RUN = ("metrics", "topic_metrics")  # of any version
_OF_INCIDENTS = ("incidents", "incident_days", "earlier_incidents")
_PARQUET_END = b"PAR1"
LONG_TEXT_ROWS = 256  # at a time, since a column of the user's may hold whole articles


@dataclass(frozen=True)
class StoredRun:
    """A run's files: in the output, or as a draft in scratch space."""

    output: str
    id: str

    @property
    def folder(self) -> str:
        return f"{self.output}/runs/{self.id}"

    @property
    def as_of(self) -> date:
        return date_of(self.id)

    @property
    def is_whole(self) -> bool:
        return storage.is_file(f"{self.folder}/{_LAST}")

    def scan(self, table: str) -> pl.LazyFrame:
        """With today's columns, even if the run is older than some of them or than the table."""
        file = f"{self.folder}/{table}.parquet"
        if not storage.is_file(file):
            return pl.LazyFrame(schema=TABLES[table].schema)
        rows = storage.scan_file(storage.read_bytes(file) if is_remote(file) else file)
        try:
            return TABLES[table].conform_stored(rows)
        except pl.exceptions.PolarsError:
            raise RunError(f"{file} is damaged. Restore it, or remove its run's folder.") from None

    def unsliced(self, table: str) -> pl.LazyFrame:
        """A sliced table's rows for the whole population."""
        return self.scan(table).filter(slice=ALL)

    def cut_files(self) -> list[str]:
        files = self._table_files()
        return self._lost(files) + cut_among(files)

    def unreadable_files(self) -> list[str]:
        files = self._table_files()
        return self._lost(files) + [file for file in files if not reads_to_its_end(file)]

    def _lost(self, files: list[str]) -> list[str]:
        def absent(tables: tuple[str, ...]) -> list[str]:
            wanted = (f"{self.folder}/{table}.parquet" for table in tables)
            return [file for file in wanted if file not in files]

        of_incidents = absent(_OF_INCIDENTS)
        return absent(_IN_EVERY_RUN) + (
            of_incidents if of_incidents and self._has_incidents else []
        )

    @property
    def _has_incidents(self) -> bool:
        with suppress(RunError, pl.exceptions.PolarsError):
            return not self.scan("runs").select("open_incidents").drop_nulls().collect().is_empty()
        return False

    def _table_files(self) -> list[str]:
        names = storage.children(self.folder)
        return [f"{self.folder}/{name}" for name in names if name.endswith(".parquet")]


def cut_among(files: list[str]) -> list[str]:
    """Those that do not end as Parquet does."""
    return list(compress(files, storage.map_files(_is_cut, files, str)))


def _is_cut(file: str) -> bool:
    try:
        return storage.read_end(file, len(_PARQUET_END)) != _PARQUET_END
    except FileNotFoundError:  # its run has just expired
        return False
    except PermissionError:
        return True


def reads_to_its_end(file: str) -> bool:
    if _is_cut(file):
        return False
    content = storage.read_bytes(file)  # so that a failure of storage is not taken for damage
    try:
        for batch in pq.ParquetFile(pa.BufferReader(content)).iter_batches(LONG_TEXT_ROWS):
            batch.validate(full=True)
    except (pa.ArrowException, OSError):
        return False
    return True


def list_runs(output: str) -> list[StoredRun]:
    """In the order in which they started. In a store, the last may still be arriving."""
    names = storage.children(f"{output}/runs")
    return [StoredRun(output, name) for name in names if RUN_ID.fullmatch(name)]


def published_runs(output: str) -> list[StoredRun]:
    """In the order in which they started."""
    return [run for run in list_runs(output) if run.is_whole]


def find_run(place: str, as_of: date | None) -> StoredRun:
    """An output's newest run of that date, or of its latest date; or the run with that folder."""
    output, _, name = place.rpartition("/runs/")
    if RUN_ID.fullmatch(name):
        runs = [run for run in [StoredRun(output, name)] if run.is_whole]
    else:
        runs = published_runs(place)
    if not runs:
        raise InputError(f"There is no published run in {place}. Name the config's `output`.")
    dates = sorted({run.as_of for run in runs})
    if as_of and as_of not in dates:
        nearest = min(dates, key=lambda day: abs(day - as_of))
        raise InputError(f"{place} has no run for {as_of}. The nearest date is {nearest}.")
    return [run for run in runs if run.as_of == (as_of or dates[-1])][-1]


def published_files(output: str) -> dict[str, list[str]]:
    """Every published run's Parquet files, by table. One listing finds them all."""
    files: dict[str, list[str]] = defaultdict(list)
    folder = f"{output}/runs"
    paths = set(storage.walk(folder)) if storage.is_folder(folder) else set()
    for path in sorted(paths):
        run_id, _, file = path.partition("/")
        if RUN_ID.fullmatch(run_id) and f"{run_id}/{_LAST}" in paths and file.endswith(".parquet"):
            files[file.removesuffix(".parquet")].append(f"{folder}/{path}")
    return files


def check_output(output: str) -> None:
    """Every run replaces `latest`, so that must not be something of the user's."""
    latest = f"{output}/latest"
    if os.path.islink(latest) and os.readlink(latest).startswith("runs/"):
        return
    has_other_files = set(storage.children(latest)) - _own_files()
    if storage.is_file(latest) or os.path.islink(latest) or has_other_files:
        raise InputError(f"{latest} holds more than tagscore put there. Name another `output`.")


def _own_files() -> set[str]:
    return {REPORT, *(f"{name}.parquet" for name in TABLES)}


def write_draft(run: Run, tables: dict[str, pl.LazyFrame], scratch: Path) -> StoredRun:
    """The run's tables as files that nobody else can see yet."""
    draft = StoredRun(str(scratch / "draft"), run.id)
    for name, rows in tables.items():
        row_group = LONG_TEXT_ROWS if TABLES[name].users_columns(rows) else None
        file = Path(draft.folder, f"{name}.parquet")
        with pl.Config(streaming_chunk_size=_ROWS_AT_A_TIME):
            rows.sink_parquet(file, row_group_size=row_group, mkdir=True)
    return draft


def publish(draft: StoredRun, output: str) -> StoredRun:
    """Move the draft into the output, and make `latest` the run with the latest date."""
    for file in Path(draft.folder).iterdir():
        with file.open("rb") as stream:
            os.fsync(stream.fileno())
    published = StoredRun(output, draft.id)
    storage.move_folder(Path(draft.folder), published.folder, last=_LAST)
    if is_remote(output):
        _copy_latest(output)
        for run in list_runs(output):
            if is_abandoned(run.id) and not run.is_whole:
                storage.remove(run.folder)
    else:
        _link_latest(output, scratch=Path(draft.output))
    return published


def withdraw(run: StoredRun, scratch: Path) -> None:
    """The run stops being published in one step. What a kill leaves of it, a later run clears."""
    if is_remote(run.output):
        storage.remove(f"{run.folder}/{_LAST}")
        storage.remove(run.folder)
    else:
        storage.remove(str(Path(run.folder).rename(scratch / run.id)))


def _latest(output: str) -> StoredRun:
    runs = sorted(list_runs(output), key=lambda run: (run.as_of, run.id), reverse=True)
    return next(run for run in runs if run.is_whole)


def _link_latest(output: str, scratch: Path) -> None:
    """A new link replaces the old one in one step."""
    link, latest = scratch / "latest", Path(output, "latest")
    link.symlink_to(f"runs/{_latest(output).id}")
    if latest.is_dir() and not latest.is_symlink():  # as a copy of the output has it
        latest.rename(scratch / "copied")
    link.replace(latest)


def _copy_latest(output: str) -> None:
    """Copies again if another run was published meanwhile, so the last copy is the right one."""
    copied = None
    while (latest := _latest(output)) != copied:
        names = _own_files().intersection(storage.children(latest.folder))
        for name in set(storage.children(f"{output}/latest")) - names:
            storage.remove(f"{output}/latest/{name}")
        for name in [*sorted(names - {_LAST}), _LAST]:
            storage.copy_file(f"{latest.folder}/{name}", f"{output}/latest/{name}")
        copied = latest
