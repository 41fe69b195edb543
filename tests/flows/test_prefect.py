"""The real flows under a Prefect server."""

import os
import signal
import subprocess
import sys
import threading
import uuid
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl
import pytest
from prefect import get_client
from prefect.flow_engine import run_flow
from prefect.states import Scheduled

from tagscore import InputError
from tagscore.baselines.request import Request
from tagscore.flows.baselines import baselines
from tagscore.flows.evaluate import evaluate
from tests.support import BIN, EVERY_TABLE, command, pairs, running, wait_until, write_config

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture
def client():
    with get_client(sync_client=True) as client:
        yield client


def test_shards_are_tasks_and_the_summary_is_an_artifact(archive, tmp_path, client, daily_shards):
    state = evaluate(str(write_config(tmp_path, **archive | EVERY_TABLE)), return_state=True)
    run = state.state_details.flow_run_id

    def counted():
        tasks = [task.name for task in client.read_task_runs() if task.flow_run_id == run]
        return sum(name.startswith("count-shard-") for name in tasks) == 3

    assert wait_until(counted, 30)
    [artifact] = [made for made in client.read_artifacts() if made.flow_run_id == run]
    assert "Micro F1" in artifact.data


def test_prefect_counts_against_the_budget(archive, tmp_path):
    with pytest.raises(InputError, match="at least 800MB"):
        evaluate(str(write_config(tmp_path, **archive, memory="700MB")))


def test_a_failed_gate_fails_the_flow_and_notifies(archive, tmp_path, webhook, caplog):
    gates = [{"metric": "micro_f1", "min": 0.99}]
    config = write_config(tmp_path, **archive, gates=gates, notify={})
    state = evaluate(str(config), return_state=True)
    assert state.is_failed()
    [message] = webhook.texts
    for text in (state.message, message):
        assert "(allowed: at least 0.990)" in text
    stored = pl.read_parquet(f"{archive['output']}/latest/runs.parquet")["config"].item()
    assert "hunter2" not in stored + caplog.text


def test_a_scheduled_run_takes_its_zones_date_and_waits_for_input(archive, tmp_path, client):
    schedule = {"timezone": "Asia/Tokyo", "retries": 100, "retry_minutes": 0.005}
    config = write_config(tmp_path, **archive, schedule=schedule)
    deployment = client.create_deployment(client.create_flow(evaluate), name="nightly")
    due = Scheduled(scheduled_time=datetime(2026, 3, 4, 17, tzinfo=UTC))
    run = client.create_flow_run_from_deployment(deployment, state=due)
    late = Path(archive["predictions"]).rename(tmp_path / "late")

    def arrive():
        wait_until(Path(archive["output"], ".lock").exists)
        threading.Timer(1, late.rename, [archive["predictions"]]).start()

    threading.Thread(target=arrive).start()
    outcome = run_flow(evaluate, flow_run=run, parameters={"config": str(config)})
    assert outcome.stored.as_of == date(2026, 3, 5)


def test_a_schedule_of_any_name_tells_of_a_run_that_is_killed(tmp_path, client, webhook):
    settings = {"truth": "late", "name": "R&D", "schedule": {"cron": "0 0 29 2 *"}, "notify": {}}
    line = BIN / "tagscore", "schedule", write_config(tmp_path, **settings)
    environment = {"PREFECT_API_URL": str(client.api_url), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    with running(*line, env=os.environ | environment) as schedule:
        [deployment] = wait_until(
            lambda: [each for each in client.read_deployments() if each.name.startswith("R-D")]
        )
        assert deployment.global_concurrency_limit is None  # or a restart of the server ends it
        client.create_flow_run_from_deployment(deployment.id)
        wait_until((tmp_path / "reports/.lock").exists)
        for children in Path(f"/proc/{schedule.pid}/task").glob("*/children"):
            for child in children.read_text().split():
                os.kill(int(child), signal.SIGKILL)
        [message] = wait_until(lambda: webhook.texts)
    assert "R&D" in message and "crashed" in message


def test_a_schedule_that_ends_says_so(archive, tmp_path, webhook, monkeypatch):
    def give_up(**settings):
        raise RuntimeError("Service exceeded error threshold.")

    monkeypatch.setattr(evaluate, "serve", give_up)
    config = write_config(tmp_path, **archive, schedule={"cron": "0 2 * * *"}, notify={})
    assert command("schedule", config).exit_code == 1
    assert "No night runs until" in webhook.texts[0]


def test_a_schedule_needs_a_valid_cron_line(archive, tmp_path):
    shown = command("schedule", write_config(tmp_path, **archive, schedule={"cron": "nightly"}))
    assert shown.exit_code == 2
    assert "not a cron line" in shown.stderr


def test_the_baselines_are_a_flow(tmp_path):
    features, truth = tmp_path / "features.parquet", tmp_path / "truth.parquet"
    pl.DataFrame({"article_id": [1, 2], "text": ["late goal", "tax cut"]}).write_parquet(features)
    pairs("1 sport", "2 money").write_parquet(truth)
    paths = {"train_features": features, "train_truth": truth, "features": features}
    trained = baselines(Request.of(["binary_relevance"], None, output=tmp_path / "out", **paths))
    assert pl.read_parquet(trained.folders["binary_relevance"]).equals(pl.read_parquet(truth))


def test_a_flow_run_on_a_worker_sets_the_allocators_before_the_libraries_load():
    code = """
import tagscore.flows.evaluate, pyarrow
print(pyarrow.default_memory_pool().backend_name)
"""
    settings = os.environ | {"PREFECT__FLOW_RUN_ID": str(uuid.uuid4())}
    settings.pop("ARROW_DEFAULT_MEMORY_POOL", None)
    assert subprocess.check_output([sys.executable, "-c", code], env=settings).strip() == b"system"
