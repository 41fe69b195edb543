import os

import pytest

from tagscore.flows.plan import packs
from tests.support import Tags


@pytest.fixture
def archive(tmp_path):
    """The settings of three days of tags, with an output."""
    return Tags.random(0).write(tmp_path) | {"output": str(tmp_path / "out"), "report": False}


@pytest.fixture
def daily_shards(monkeypatch):
    monkeypatch.setattr(packs, "PACK_ROWS", 1)


@pytest.fixture(scope="session")
def prefect_server():
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"  # in CI nothing skips
    return report
