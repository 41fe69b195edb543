"""One run: its identity, its hold on the output, and the scratch space that goes with it."""

import errno
import fcntl
import logging
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl
import pyarrow as pa

from tagscore.configs.model import Config
from tagscore.runtime import storage
from tagscore.runtime.budget import Budget
from tagscore.runtime.cache import Cache
from tagscore.runtime.jobs import Job, JobFunction, Runner
from tagscore.sql.database import Database, connect

log = logging.getLogger("tagscore")

_STARTED = "%Y%m%dT%H%M%S%fZ"
_ABANDONED_DAYS = 2  # on S3, where nothing shows that an unfinished run is dead


@dataclass(frozen=True)
class Run:
    id: str
    config: Config
    as_of: date
    started_at: datetime
    budget: Budget
    runner: Runner
    cache: Cache
    scratch: Path  # on this machine
    shared: str  # scratch space that every worker reaches

    def new_path(self) -> str:
        """An unused path in the shared scratch space."""
        return f"{self.shared}/{uuid.uuid4().hex}"

    def database(self) -> AbstractContextManager[Database]:
        pa.default_memory_pool().release_unused()  # of the stage before
        return connect(self.budget.database, self.budget.workers, self.scratch)

    def map(self, activity: str, function: JobFunction, jobs: Sequence[Job]) -> None:
        paths = [f"{self.new_path()}.json" for _ in jobs]
        for path, job in zip(paths, jobs, strict=True):
            storage.write_bytes(path, job.model_dump_json().encode())
        if paths:
            log.info(activity, extra={"progress": (0, len(paths))})
            for done, _ in enumerate(self.runner.map(function, paths, self.budget.workers), 1):
                log.info(activity, extra={"progress": (done, len(paths))})

    def require_space(self, needed: int, purpose: str) -> None:
        free = shutil.disk_usage(self.scratch).free
        if needed > free and not storage.is_remote(self.shared):
            raise OSError(
                errno.ENOSPC,
                f"{purpose} needs about {needed / 1e9:.1f} GB under {self.scratch.parent}, "
                f"which has {free / 1e9:.1f} GB free",
            )


@contextmanager
def open_run(config: Config, as_of: date, runner: Runner) -> Iterator[Run]:
    """Clear what dead runs left behind, and clean up after this one however it ends."""
    budget = Budget.of(config.memory, runner.memory)
    state = f"{config.output}/state"
    with ExitStack() as stack:
        remote = storage.is_remote(config.output)
        scratch = stack.enter_context(_own_scratch() if remote else _lock(Path(config.output)))
        started_at = datetime.now(UTC)
        run_id = f"{started_at:{_STARTED}}-for-{as_of}"
        shared = str(scratch)
        if remote:
            for name in storage.children(f"{state}/scratch"):
                if is_abandoned(name):
                    storage.remove(f"{state}/scratch/{name}")
            if config.dask:
                shared = f"{state}/scratch/{run_id}"
                stack.callback(storage.remove, shared)
        cache = Cache(state, config.name, scratch)
        try:
            yield Run(run_id, config, as_of, started_at, budget, runner, cache, scratch, shared)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            for code in map(int, re.findall(r"\(os error (\d+)\)", str(error))):
                raise OSError(code, os.strerror(code), str(scratch)) from error
            raise


def is_abandoned(run_id: str) -> bool:
    """Whether a run started too long ago to be still at work."""
    try:
        started_at = datetime.strptime(run_id.partition("-")[0], _STARTED).replace(tzinfo=UTC)
    except ValueError:
        return False
    return (datetime.now(UTC) - started_at).days >= _ABANDONED_DAYS


@contextmanager
def _lock(output: Path) -> Iterator[Path]:
    """Take turns on a local output. The system frees the lock of a killed process."""
    output.mkdir(parents=True, exist_ok=True)
    with (output / ".lock").open("w") as lock:
        if not _try_lock(lock.fileno()):
            log.warning("Waiting for another run on %s", output)
            fcntl.flock(lock, fcntl.LOCK_EX)
        scratch = output / "state" / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _own_scratch() -> Iterator[Path]:
    """A locked folder under TMPDIR. One that is in use but unlocked is a killed run's."""
    prefix = f"tagscore-scratch-{os.getuid()}-"
    for mark in Path(tempfile.gettempdir()).glob(f"{prefix}*/in-use"):
        with mark.open() as lock:
            if _try_lock(lock.fileno()):
                shutil.rmtree(mark.parent, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix) as name, Path(name, "new").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        Path(name, "new").rename(Path(name, "in-use"))
        yield Path(name)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
