"""The evaluation as a Prefect flow, and the deployment that runs it every night."""

import re
import uuid
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import FlowRun, State
from prefect.runtime import deployment, flow_run
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from tagscore.configs.errors import InputError, NotReadyError, RunError
from tagscore.configs.model import Schedule
from tagscore.flows.checking import load_checked
from tagscore.flows.pipeline import run_pipeline
from tagscore.flows.tasks import TaskRunning, as_task, has_server, reach_server
from tagscore.flows.waiting import for_waiting, when_ready
from tagscore.outputs.notifications.notify import notifying, tell_failure
from tagscore.outputs.outcome import Outcome, PublishedWithFaultsError
from tagscore.outputs.summary.formats import as_markdown
from tagscore.runtime.cache import digest

_SCHEDULE_ENDED = (
    "The schedule has ended, most likely because the Prefect server did not answer for minutes. "
    "No night runs until `tagscore schedule` is started again."
)


def _tell_of_its_end(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
    """Prefect calls this in the process that started the run, so even after a SIGKILL."""
    given = flow_run.parameters
    settings = load_checked(given.get("config"), given.get("overrides") or {})
    day = settings.date_at(flow_run.expected_start_time or datetime.now(UTC))
    if given.get("as_of"):
        day = date.fromisoformat(str(given["as_of"]))
    cause = f"Prefect says that it is {state.type.value.lower()}. {state.message or ''}"
    tell_failure(settings, day, cause, str(flow_run.id))


@flow(
    name="tagscore-evaluate",
    persist_result=False,
    on_crashed=[_tell_of_its_end],
    on_cancellation=[_tell_of_its_end],
)
def evaluate(
    config: str | None = None,
    as_of: date | None = None,
    overrides: dict[str, Any] | None = None,
    wait: float = 0,
) -> Outcome:
    """Evaluate the config at this path. `as_of` defaults to the date that the run was due.

    `wait` is how many minutes an attempt waits for late input.
    """
    settings = for_waiting(load_checked(config, overrides or {}), wait)
    day = as_of or settings.date_at(flow_run.scheduled_start_time or datetime.now(UTC))
    schedule = settings.schedule or Schedule()
    attempt = as_task(
        lambda: when_ready(wait, lambda: run_pipeline(settings, day, TaskRunning(settings.dask))),
        "attempt",
        retries=schedule.retries if deployment.id else 0,  # nobody sits waiting for those
        retry_delay_seconds=schedule.retry_minutes * 60,
        retry_condition_fn=lambda _, __, state: isinstance(state.data, NotReadyError),
    )
    outcome = notifying(settings, day, attempt, str(flow_run.id))
    create_markdown_artifact(as_markdown(outcome.summary), description=outcome.summary.title)
    get_run_logger().info("Published %s", outcome.stored.folder)
    if outcome.faults:
        raise PublishedWithFaultsError(outcome)
    return outcome


def serve_nightly(file: Path) -> None:
    """Blocks. Each run reads the config anew; only a changed schedule needs a restart."""
    config = load_checked(file, {})
    if config.schedule is None:
        raise InputError(
            f'{file} has no schedule. Add one: schedule: {{cron: "0 2 * * *", timezone: UTC}}'
        )
    try:
        cron = Cron(config.schedule.cron, timezone=config.schedule.timezone.key)
    except ValueError:
        raise InputError(
            f'{file}: schedule.cron: "{config.schedule.cron}" is not a cron line like "0 2 * * *".'
        ) from None
    if not has_server():
        raise InputError(
            "A schedule needs a Prefect server, since the embedded one has no scheduler.\n"
            "Start one with `prefect server start`, and set "
            "PREFECT_API_URL=http://127.0.0.1:4200/api here."
        )
    reach_server()
    try:
        evaluate.serve(
            name=_deployment_name(config.name),
            schedule=cron,
            parameters={"config": str(file.resolve())},
            limit=1,  # the limit that the server keeps ends a run if the server restarts
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except Exception as error:
        tell_failure(config, config.date_at(datetime.now(UTC)), _SCHEDULE_ENDED, uuid.uuid4().hex)
        raise RunError(f"{_SCHEDULE_ENDED}\nPrefect says: {error!r}") from None


def _deployment_name(name: str) -> str:
    """Prefect refuses some characters. Two names stay two."""
    allowed = re.sub(r"[/%&<>]", "-", name)
    return name if allowed == name else f"{allowed}-{digest(name)[:6]}"
