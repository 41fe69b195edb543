"""Runs the pipeline's steps and jobs as Prefect tasks."""

from collections.abc import Callable, Iterator
from typing import Any

from prefect import Task, get_client
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed
from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from tagscore.configs.errors import RunError
from tagscore.runtime import budget, stopping
from tagscore.runtime.jobs import JobFunction, Runner, T, dask_client
from tagscore.runtime.log import log


def as_task(function: Callable[..., T], name: str, **options: Any) -> Task[..., T]:
    """Prefect's cache keys on arguments, and would return a stale result for a changed file."""
    name = name.replace("_", "-")
    return Task(function, name=name, cache_policy=NO_CACHE, persist_result=False, **options)


def has_server() -> bool:
    return get_current_settings().api.url is not None


def reach_server() -> None:
    """Start the embedded server, or check that the configured one answers."""
    log.info("Starting Prefect")
    if not has_server():
        from prefect.server.api.server import SubprocessASGIServer

        stopping.last_steps.append(lambda _: SubprocessASGIServer().stop())
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise RunError(
                f"The Prefect server at PREFECT_API_URL does not answer ({type(error).__name__}). "
                "Start it, or unset that to use the embedded one."
            )


class TaskRunning(Runner):
    """Makes a task of each step and each job."""

    memory = budget.PREFECT

    def step(self, function: Callable[..., T], *arguments: Any) -> T:
        # Prefect walks through arguments and results, which for a long listing takes seconds.
        results: list[T] = []
        plain_step = super().step
        as_task(lambda: results.append(plain_step(function, *arguments)), function.__name__)()
        return results[-1]

    def map(self, function: JobFunction, jobs: list[str], workers: int) -> Iterator[None]:
        if self.dask and not has_server():  # a cluster cannot reach the embedded one
            yield from super().map(function, jobs, workers)
            return
        task = as_task(function, function.__name__)
        with self._task_runner(workers) as runner:
            for future in as_completed([runner.submit(task, {"path": job}) for job in jobs]):
                yield future.result()

    def _task_runner(self, workers: int) -> TaskRunner[Any]:
        if self.dask is None:
            return ThreadPoolTaskRunner(max_workers=workers)
        dask_client(self.dask).close()  # explains an absent cluster
        from prefect_dask import DaskTaskRunner

        runner: TaskRunner[Any] = DaskTaskRunner(address=self.dask)
        return runner
