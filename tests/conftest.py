import gc
import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from adbc_driver_postgresql import dbapi

from tagscore.runtime import budget, compiling
from tests.support import QUICK, Tags, free_port, serving

compiling.plain_items_left = -1  # tiny archives are counted by the same code as large ones

SERVICES = {"postgres_server", "prefect_server", "cluster", "s3", "store", "chromium"}  # fixtures

pytest_plugins = ["tests.browser", "tests.emulators"]


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=3, help="sequences of nights to replay")
    parser.addoption("--rounds", type=int, default=100, help="random texts for each parser")


def pytest_generate_tests(metafunc):
    if "night_seed" in metafunc.fixturenames:
        metafunc.parametrize("night_seed", range(metafunc.config.getoption("seeds")))


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVICES.intersection(item.fixturenames):
            item.add_marker("service")


def pytest_collection_finish():
    """All libraries are loaded by now. The garbage collector need not go through them again."""
    gc.freeze()


@pytest.fixture
def archive(tmp_path):
    """The settings of a quick run on three days of tags, with an output."""
    inputs = Tags.random(0).write(tmp_path)
    return inputs | QUICK | {"output": str(tmp_path / "out"), "report": False}


@pytest.fixture
def set_sizes(monkeypatch):
    """Changes the measures by which work is cut up, so that a tiny archive is cut up too."""
    return lambda **sizes: monkeypatch.setattr(budget, "SIZES", replace(budget.SIZES, **sizes))


@pytest.fixture
def daily_shards(set_sizes):
    set_sizes(group_rows=1)


@pytest.fixture(scope="session")
def prefect_server():
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a real server on this machine."""
    programs = next(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl"))
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    user, port = "postgres" if os.getuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            line = [programs, "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(line, user=user, cwd=folder, check=True)

        control("initdb", "-o", "--no-sync -A trust -U tester -E UTF8")
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        yield f"postgresql://tester:hunter2@127.0.0.1:{port}/postgres"
        control("stop", "-m", "immediate")


class Database:
    """Runs SQL in a PostgreSQL schema of one test's own."""

    def __init__(self, cursor):
        self.cursor, self.schema = cursor, f"s{uuid.uuid4().hex}"
        self.ask(f"set search_path = {self.schema}")

    def ask(self, sql):
        self.cursor.execute(sql)
        return self.cursor.fetchall() if sql.startswith("select") else None

    def assert_deletes_replicate(self):
        self.ask(f"create publication {self.schema} for tables in schema {self.schema}")
        self.ask("delete from runs")
        assert self.ask("select count(*) from findings") == [(0,)]

    def store(self, name, rows):
        """Puts them into a table. Returns the input that reads it."""
        self.ask(f"create schema if not exists {self.schema}")
        self.cursor.adbc_ingest(name, rows.to_arrow(), "replace", db_schema_name=self.schema)
        return {"sql": f"select * from {self.schema}.{name}", "url_env": "TAGSCORE_POSTGRES_URL"}


@pytest.fixture
def database(postgres_server, monkeypatch):
    monkeypatch.setenv("TAGSCORE_POSTGRES_URL", postgres_server)
    with (
        dbapi.connect(postgres_server, autocommit=True) as connection,
        connection.cursor() as cursor,
    ):
        yield Database(cursor)


@pytest.fixture
def webhook(monkeypatch):
    """Keeps the `texts` that it gets and their `times`. It first answers with its `refusals`."""
    hook = SimpleNamespace(texts=[], times=[], refusals=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            hook.texts.append(json.loads(body)["text"])
            hook.times.append(time.monotonic())
            status, headers = hook.refusals.pop(0) if hook.refusals else (200, {})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

    with serving(Handler) as url:
        monkeypatch.setenv("TAGSCORE_NOTIFY_URL", f"{url}/hunter2")
        yield hook


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"  # in CI nothing skips
    return report
