"""The reference taggers as a Prefect flow."""

from prefect import flow

from tagscore.flows.tasks import TaskRunning
from tagscore.flows.training import Request, Trained, run_baselines


@flow(name="tagscore-baselines", persist_result=False)
def baselines(request: Request) -> Trained:
    return run_baselines(request, TaskRunning(None))
