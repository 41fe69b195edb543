"""The evaluation as a Prefect flow, and the deployment that runs it every night."""

from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import deployment, flow_run
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.configs.model import Schedule
from tagscore.flows.checking import load_checked
from tagscore.flows.pipeline import run_pipeline
from tagscore.flows.tasks import TaskRunning, as_task, has_server, reach_server
from tagscore.outputs.notify import notifying
from tagscore.outputs.outcome import Outcome, PublishedWithFaultsError
from tagscore.outputs.summary.formats import as_markdown


@flow(name="tagscore-evaluate", persist_result=False)
def evaluate(
    config: str | None = None, as_of: date | None = None, overrides: dict[str, Any] | None = None
) -> Outcome:
    """Evaluate the config at this path. `as_of` defaults to the date that the run was due."""
    settings = load_checked(config, overrides or {})
    day = as_of or settings.date_at(flow_run.scheduled_start_time or datetime.now(UTC))
    schedule = settings.schedule or Schedule()
    attempt = as_task(
        lambda: run_pipeline(settings, day, TaskRunning(settings.dask)),
        "attempt",
        retries=schedule.retries if deployment.id else 0,  # nobody sits waiting for those
        retry_delay_seconds=schedule.retry_minutes * 60,
        retry_condition_fn=lambda _, __, state: isinstance(state.data, NotReadyError),
    )
    outcome = notifying(settings, day, attempt)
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
    evaluate.serve(
        name=config.name,
        schedule=cron,
        parameters={"config": str(file.resolve())},
        global_limit=1,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
