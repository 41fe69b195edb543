"""A real scheduler and two worker processes."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import dask
import polars as pl
import pytest
from distributed import Client
from prefect.settings import get_current_settings

import tagscore
from tagscore.flows.evaluate import evaluate
from tagscore.results.catalog import TABLES
from tests.support import BIN, Tags, assert_same_numbers, free_port, running, wait_until

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(prefect_server, tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    options = {"env": os.environ | get_current_settings().to_environment_variables(True)}
    worker = BIN / "dask", "worker", address, "--no-nanny", "--nthreads", 1, *LOOPBACK
    with ExitStack() as stack:
        stack.enter_context(running(BIN / "dask", "scheduler", "--port", port, *LOOPBACK))
        workers = [stack.enter_context(running(*worker, cwd=tmp_path, **options)) for _ in "ab"]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_worker_killed_midway_changes_nothing(cluster, tmp_path, daily_shards):
    address, workers = cluster
    tags = Tags.random(0, articles=120, days=6)
    inputs, output = tags.write(tmp_path), tmp_path / "out"
    settings = inputs | {"dask": address, "output": str(output), "report": False}

    def kill_one():
        wait_until(lambda: any(output.glob("state/entries/*/shapes.*")))
        workers[0].kill()
        return len(list(output.glob("state/entries/*/shapes.*")))

    with ThreadPoolExecutor() as threads:
        killed_after = threads.submit(kill_one)
        folder = evaluate(overrides=settings).stored.folder
    assert killed_after.result() < 6
    tables = {name: pl.read_parquet(Path(folder, f"{name}.parquet")) for name in TABLES}
    expected = tagscore.evaluate(**tags.tables)
    assert_same_numbers(tagscore.Report(folder, True, **tables), expected)
    plain = tagscore.evaluate(**settings | {"output": tmp_path / "plain"})
    assert_same_numbers(plain, expected)


def test_an_absent_cluster_is_explained(archive):
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        pytest.raises(tagscore.RunError, match="Dask scheduler"),
    ):
        tagscore.evaluate(**archive, dask=f"tcp://127.0.0.1:{free_port()}")
