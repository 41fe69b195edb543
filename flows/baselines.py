"""The reference taggers as a Prefect flow."""

from prefect import flow

from tagscore.baselines.request import Request, Trained
from tagscore.flows.tasks import TaskRunning
from tagscore.flows.training import run_baselines


@flow(name="tagscore-baselines", persist_result=False)
def baselines(request: Request) -> Trained:
    """Train the requested taggers, and write their predictions."""
    return run_baselines(request, TaskRunning(None))
