"""What a step works with: scratch space, the cache, a memory budget and workers."""

import errno
import io
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from tagscore.configs.model import Config
from tagscore.object_stores import is_denial, is_remote
from tagscore.runtime import scratch, storage
from tagscore.runtime.budget import Budget, release_memory
from tagscore.runtime.cache import Cache, Stage, code_version, digest
from tagscore.runtime.entries import DAMAGED, Entry
from tagscore.runtime.jobs import CachedJob, Job, JobFunction, Runner
from tagscore.runtime.log import log
from tagscore.sql.database import Database, connect

T = TypeVar("T")
J = TypeVar("J", bound=CachedJob)

_LASTING_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}


@dataclass(frozen=True)
class Workspace:
    scratch: Path  # on this machine
    shared: str  # scratch space that every worker reaches
    cache: Cache
    budget: Budget
    runner: Runner
    only_samples: bool = False  # whether just the start of each file is converted, to check it

    def new_shared_path(self) -> str:
        return f"{self.shared}/{uuid.uuid4().hex}"

    def share(self, table: pl.DataFrame) -> str:
        """Put a small table where workers reach it. Returns a name that its content decides."""
        name = digest(table.to_dict(as_series=False))
        content = io.BytesIO()
        table.write_parquet(content)
        storage.write_bytes(f"{self.shared}/{name}", content.getvalue())
        return name

    def database(self) -> AbstractContextManager[Database]:
        """A database that may use the whole budget, for as long as no job runs."""
        return connect(self.budget.database, self.budget.workers, self.scratch)

    def run_jobs(self, activity: str, function: JobFunction, jobs: Sequence[Job]) -> None:
        """Run the function on each job, side by side. `activity` labels the progress bar."""
        if not jobs:
            return
        paths = [f"{self.new_shared_path()}.json" for _ in jobs]
        for path, job in zip(paths, jobs, strict=True):
            storage.write_bytes(path, job.model_dump_json().encode())
        log.info(activity, extra={"progress": (0, len(paths))})
        for done, _ in enumerate(self.runner.map(function, paths, self.budget.workers), 1):
            log.info(activity, extra={"progress": (done, len(paths))})
        release_memory()

    def run_cached(
        self,
        activity: str,
        function: JobFunction,
        jobs: dict[str, J],
        prepare: Callable[[list[J]], list[J]] = list,
    ) -> dict[str, Entry]:
        """The cache entry of each job. Only the jobs that have none yet are run.

        A job's key must change whenever its result would; the code's version is added here.
        `prepare` gets the jobs that have to run, and returns them ready to.
        """
        if not jobs:
            return {}
        stage = next(iter(jobs.values())).stage
        missing = self.claim_missing(stage, jobs)
        due = [jobs[key].model_copy(update={"entry": path}) for key, path in missing.items()]
        self.run_jobs(activity, function, prepare(due))
        return {key: self.cache.open(_entry_name(stage, key)) for key in jobs}

    def claim_missing(self, stage: Stage, keys: Iterable[str]) -> dict[str, str]:
        """Keep the entries with these keys. Returns the path of each that has yet to be made."""
        names = {key: _entry_name(stage, key) for key in keys}
        missing = self.cache.claim(names.values())
        return {key: self.cache.path(name) for key, name in names.items() if name in missing}

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Try again after an I/O error that may pass. Finished cache entries are kept."""
        for seconds in self.runner.retry_seconds:
            try:
                return self._mending(attempt)
            except OSError as error:
                if error.errno in _LASTING_ERRORS or is_denial(error):
                    raise
                log.warning("%s. Trying again in %d s.", error.strerror or error, seconds)
                time.sleep(seconds)
                self.cache.start_over()
        return self._mending(attempt)

    def _mending(self, attempt: Callable[[], T]) -> T:
        """Damaged entries are made again."""
        try:
            return attempt()
        except OSError as error:
            if error.errno != DAMAGED:
                raise
            log.warning(
                "%s. All of it is checked, and what is damaged is made again.", error.strerror
            )
        self.cache.distrust()
        return attempt()

    def with_room_for(self, needed: int) -> "Workspace":
        """With fewer workers, if a job needs more bytes than each would get."""
        cores = max(1, min(self.budget.cores, self.budget.usable // max(1, needed)))
        return replace(self, budget=replace(self.budget, cores=cores))

    def require_space(self, needed: int, purpose: str) -> None:
        """Refuse work whose scratch files would not fit on a local disk."""
        free = shutil.disk_usage(self.scratch).free
        if needed > free and not is_remote(self.shared):
            raise OSError(
                errno.ENOSPC,
                f"{purpose} needs about {needed / 1e9:.1f} GB under {self.scratch.parent}, "
                f"which has {free / 1e9:.1f} GB free",
            )


def _entry_name(stage: Stage, key: str) -> str:
    return digest(code_version(stage), key)


def read_shared(folder: str, name: str) -> pl.DataFrame:
    """A table that `Workspace.share` put into that folder."""
    return pl.read_parquet(storage.read_bytes(f"{folder}/{name}"))


@contextmanager
def open_workspace(config: Config, runner: Runner) -> Iterator[Workspace]:
    """Clear what dead runs left behind, and clean up after this one however it ends."""
    budget = Budget.of(config.memory, runner.memory)
    with ExitStack() as stack:
        if is_remote(config.output):
            local = stack.enter_context(scratch.temporary_scratch())
            scratch.remove_abandoned_scratch(config.output)
        else:
            local = stack.enter_context(scratch.locked_scratch(Path(config.output)))
        shared = str(local)
        if config.dask and is_remote(config.output):
            shared = stack.enter_context(scratch.remote_scratch(config.output))
        cache = Cache(f"{config.output}/state", config.name)
        with storage.telling_of_a_full_disk(local):
            yield Workspace(local, shared, cache, budget, runner)
