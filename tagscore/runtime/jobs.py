"""Work that runs side by side, here or on a cluster. A job is a file, so only its path travels."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, Field

from tagscore.configs.errors import InputError, RunError
from tagscore.runtime import storage
from tagscore.runtime.cache import code_version

T = TypeVar("T")
JobFunction = Callable[[str], None]


class Job(BaseModel):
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
        parent = None if storage.is_remote(path) else Path(path).parent
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            yield job, Path(scratch)


class Runner:
    """Runs steps and jobs plainly. The Prefect flow overrides both to make tasks of them."""

    memory = 0  # that it takes from the budget

    def __init__(self, dask: str | None) -> None:
        self.dask = dask

    def step(self, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)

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
    if not find_spec("prefect_dask"):
        raise InputError("dask: it is not installed. Install tagscore's extra `dask`.")
    from distributed import Client

    try:
        return Client(address)
    except (OSError, ValueError) as error:
        raise RunError(f"The Dask scheduler does not answer: {error}. Check `dask`.") from None
