"""Work that runs side by side, here or on a cluster. A job is a file, so only its path travels."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import Field

from tagscore.configs.errors import InputError, RunError
from tagscore.object_stores import is_remote
from tagscore.runtime import storage
from tagscore.runtime.budget import release_memory
from tagscore.runtime.cache import Record, Stage, code_version
from tagscore.runtime.entries import building

T = TypeVar("T")
JobFunction = Callable[[str], None]


class Job(Record):
    """All that a worker needs to know for one piece of work."""

    version: str = Field(default_factory=code_version)

    @classmethod
    @contextmanager
    def open(cls, path: str) -> Iterator[tuple[Self, Path]]:
        """The job stored at `path`, and a local scratch folder for as long as it runs."""
        job = cls.model_validate_json(storage.read_bytes(path))
        if job.version != code_version():
            raise RunError(
                "A worker has another version of tagscore, Polars or DuckDB than this process. "
                "Install the same versions on the whole cluster."
            )
        parent = None if is_remote(path) else Path(path).parent
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            yield job, Path(scratch)


class CachedJob(Job):
    """A job whose result is an entry of the cache."""

    stage: ClassVar[Stage] = "states"  # whose code shapes it
    entry: str = ""  # its path, which `Workspace.run_cached` fills in

    @classmethod
    @contextmanager
    def build(cls, path: str) -> Iterator[tuple[Self, Path, Path]]:
        """The job stored at `path`, the folder that becomes its entry, and a scratch folder."""
        with cls.open(path) as (job, scratch), building(job.entry, scratch) as folder:
            yield job, folder, scratch


class Runner:
    """Runs steps and jobs plainly. The Prefect flow overrides both to make tasks of them."""

    memory = 0  # that it takes from the budget
    retry_seconds: tuple[int, ...] = (1, 5)  # the waits before each new attempt after an I/O error

    def __init__(self, dask: str | None) -> None:
        self.dask = dask

    def step(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run one step of the pipeline in this process, and hand back the memory that it freed."""
        result = function(*arguments)
        release_memory()
        return result

    def map(self, function: JobFunction, jobs: list[str], workers: int) -> Iterator[None]:
        """Run the jobs, and yield as each one ends. The first failure cancels those that wait."""
        with self._executor(workers) as executor:
            futures = [executor.submit(function, job) for job in jobs]
            try:
                for future in as_completed(futures):
                    yield future.result()
            finally:
                for future in futures:
                    future.cancel()

    @contextmanager
    def _executor(self, workers: int) -> Iterator[Executor]:
        if self.dask is None:
            with ThreadPoolExecutor(workers) as threads:
                yield threads
        else:
            with dask_client(self.dask) as client:
                yield client.get_executor(pure=False)


def dask_client(address: str) -> Any:
    """A connection to the scheduler, or an error that says why there is none."""
    if not find_spec("prefect_dask"):
        raise InputError("dask: it is not installed. Install tagscore's extra `dask`.")
    from distributed import Client

    try:
        return Client(address)
    except (OSError, ValueError) as error:
        raise RunError(f"The Dask scheduler does not answer: {error}. Check `dask`.") from None
