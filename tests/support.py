"""Small synthetic archives, held as the dense matrices that the product never builds."""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from http.server import ThreadingHTTPServer
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from tagscore import evaluate
from tagscore.cli import app
from tagscore.configs.load import load_config
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.rows import read_rows
from tagscore.inputs.sources import read_source
from tagscore.results.catalog import TABLES
from tagscore.runtime.jobs import Runner
from tagscore.runtime.run import Run
from tagscore.runtime.workspace import open_workspace

DATA = Path(__file__).parents[2] / "shared" / "data"
BIN = Path(sys.executable).parent
FIRST_DAY = date(2026, 3, 1)
NUMBERS = [name for name in TABLES if name not in ("runs", "inputs")]

HOSTILE = "</script><img src=x onerror=alert(1)>&{{7*7}} | *bold* @all"
LONG_NAME = "arts,  culture and entertainment: " + "customs and traditions, " * 5 + "in the end"

QUICK = dict.fromkeys(["ranking", "traits", "examples", "confusions"], False)  # settings
EVERY_TABLE = dict.fromkeys(QUICK, True)  # settings that undo those

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not in ../shared")


@dataclass
class Tags:
    articles: pl.DataFrame  # article_id, date, desk
    topics: list[str]
    truth: np.ndarray
    scores: np.ndarray  # NaN where the model has no row

    @classmethod
    def random(cls, seed, articles=60, topics=6, days=3):
        """With tied and missing scores, articles without topics, and a topic that is never true."""
        random, shape = np.random.default_rng(seed), (articles, topics)
        truth = random.random(shape) < np.linspace(0.5, 0, topics)
        scores = (0.3 * truth + 0.7 * random.random(shape)).round(1)
        scores[random.random(shape) < 0.3] = np.nan
        attributes = {
            "article_id": [f"a{seed}-{number}" for number in range(articles)],
            "date": [FIRST_DAY + timedelta(days=number % days) for number in range(articles)],
            "desk": random.choice(["city", "sport"], articles),
        }
        return cls(
            pl.DataFrame(attributes), [f"t{number:02}" for number in range(topics)], truth, scores
        )

    def pairs(self, chosen):
        rows, columns = np.nonzero(chosen)
        return self.articles[rows].select(
            "article_id",
            "date",
            topic=pl.Series(self.topics).gather(columns),
            score=pl.Series(self.scores[rows, columns]),
        )

    @property
    def tables(self):
        return {
            "truth": self.pairs(self.truth).drop("score"),
            "predictions": self.pairs(~np.isnan(self.scores)),
            "articles": self.articles,
        }

    def weighted(self, weights):
        """`tables`, with these weights for the articles."""
        articles = self.articles.with_columns(stands_for=pl.Series(weights, dtype=pl.Float64))
        return self.tables | {"articles": {"path": articles, "weight": "stands_for"}}

    def write(self, folder):
        """In daily partitions. Returns the settings that name them."""
        for name, table in self.tables.items():
            write_days(table, folder / name)
        return {name: str(folder / name) for name in self.tables}


def write_days(table, folder):
    for (day,), rows in table.group_by("date"):
        rows.drop("date").write_parquet(folder / f"date={day}" / "part-0.parquet", mkdir=True)


def pairs(*rows):
    """From "article topic" or "article topic score". An article alone has no topics."""
    cells = [[*row.split(), None, None][:3] for row in rows]
    schema = dict.fromkeys(["article_id", "topic", "score"], pl.String)
    table = pl.DataFrame(cells, schema, orient="row").cast({"score": pl.Float64})
    return table if table["score"].is_not_null().any() else table.drop("score")


def save(files, folder):
    """Each has its text, its bytes, or a table to write as Parquet."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pl.DataFrame):
            content.write_parquet(folder / name)
        elif isinstance(content, pa.Table):
            pq.write_table(content, folder / name)
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def evaluate_quickly(**settings):
    """Without the slower tables and the report, unless the settings ask for them."""
    return evaluate(**QUICK | {"report": False} | settings)


def read_pairs(path, role="predictions", **keys):
    """An input's rows as counting would get them, which is far quicker than a whole run."""
    origin = path if isinstance(path, dict) else {"path": path}
    with tempfile.TemporaryDirectory() as output:
        config = load_config(**{role: origin | keys}, output=output)
        with open_workspace(config, Runner(None)) as workspace:
            [(name, spec)] = config.sources.items()
            files = read_source(
                workspace, Finder.of(workspace, config, FIRST_DAY), name, spec
            ).filled_files
            return [row for file in files for rows in read_rows(file) for row in rows.to_pylist()]


def assert_same_numbers(left, right, but_for=(), same_history=True):
    """In every table that is not about the run itself. `but_for` are codes of findings."""

    def rows(report, name):
        table = getattr(report, name).drop("run_id", "name")
        if name == "findings":
            table = table.remove(pl.col("code").is_in(but_for))
        if name == "gates" and not same_history:
            table = table.drop("message")  # it may quote an earlier run
        return table.sort(pl.exclude(pl.Float64), pl.col(pl.Float64))

    for name in NUMBERS:
        assert_frame_equal(rows(left, name), rows(right, name), rel_tol=1e-12, abs_tol=1e-12)


def copy_run(folder, output, as_of, name="default"):
    """The published run in that folder, as if it had been for that date. Far quicker than a run."""
    run = Run(name, date.fromisoformat(as_of), datetime.now(UTC))
    identity = {"run_id": pl.lit(run.id), "name": pl.lit(name), "as_of": run.as_of}
    for file in folder.glob("*.parquet"):
        rows = pl.read_parquet(file).with_columns(**identity)
        rows.write_parquet(output / "runs" / run.id / file.name, mkdir=True)
    return output / "runs" / run.id


def codes(report):
    return dict(report.findings.select("code", "message").rows())


def write_config(folder, **settings):
    file = folder / "news.yaml"
    file.write_text(yaml.safe_dump(settings, sort_keys=False))
    return file


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def query(output, sql):
    """The rows that `tagscore query` prints."""
    printed = command("query", output, sql, "--format", "json").stdout
    return [tuple(row.values()) for row in json.loads(printed)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(handler):
    """The URL of an HTTP server on this machine."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def running(*arguments, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, arguments)), **quiet | options) as process:
        try:
            yield process
        finally:
            process.kill()


def doubts(report):
    """Each as (model, code)."""
    return report.findings.filter("is_doubt").select("model", "code").rows()


def told(report):
    """The summary, in one line."""
    return " ".join(str(report).split())


WITH_VECTORS = {"delta.enableDeletionVectors": "true"}  # a Delta table's configuration


def delete_first_row(table):
    """Of a Delta table's newest file, by a deletion vector. The library writes none itself."""
    logs = sorted(table.glob("_delta_log/*.json"))
    actions = map(json.loads, logs[-1].read_text().splitlines())
    file = next(action["add"] for action in actions if "add" in action)
    vector = {"storageType": "i", "sizeInBytes": 34, "cardinality": 1}
    vector["pathOrInlineDv"] = "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg00000"
    commit = [
        {"remove": {"path": file["path"], "dataChange": True, "deletionTimestamp": 0}},
        {"add": file | {"deletionVector": vector}},
    ]
    (table / f"_delta_log/{len(logs):020}.json").write_text("\n".join(map(json.dumps, commit)))
