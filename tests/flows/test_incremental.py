"""A night counts only what changed, and starts over if its inputs change under it."""

import errno
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.rows import read_rows
from tagscore.runtime.jobs import Runner
from tagscore.shards import shard
from tests.flows.newsroom import Newsroom
from tests.support import FIRST_DAY, assert_same_numbers, codes

pytestmark = pytest.mark.usefixtures("daily_shards")


def recounted(report):
    return report.runs.select(pl.col("shards") - pl.col("shards_reused")).item()


def test_only_what_changed_is_recounted_and_listed(tmp_path):
    room = Newsroom(tmp_path)
    assert recounted(room.evaluate("out")) == 3
    room.start_a_topic()
    report = room.evaluate("out")
    assert recounted(report) == 1
    assert report.inputs.filter("changed", source="truth")["partition", "change"].rows() == [
        (f"date={room.as_of}", "added")
    ]
    assert "new: t05, t06" in codes(report)["topics_changed"]

    room.settings |= {"beta": 2, "costs": {"missed": 5}, "gates": [{"metric": "lrap", "min": 0}]}
    room.as_of -= timedelta(days=1)
    assert recounted(room.evaluate("out")) == 0
    assert (tmp_path / "out/latest").resolve() == Path(report.path)


def test_a_file_that_changes_while_it_is_read_is_read_again(archive, monkeypatch):
    changing = next(Path(archive["truth"]).rglob("*.parquet"))
    rewrites = [pl.read_parquet(changing)[:5]]

    def rewriting(file):
        for batch in read_rows(file):
            if file.path == str(changing) and "topic" in file.columns and rewrites:
                rewrites.pop().write_parquet(changing)
            yield batch

    monkeypatch.setattr(shard, "read_rows", rewriting)
    report = evaluate(**archive)
    assert not rewrites
    assert_same_numbers(report, evaluate(**archive | {"output": None}))


@pytest.mark.parametrize(
    ("error", "attempts"),
    [(OSError(errno.EIO, "flaky"), 3), (OSError(errno.ENOSPC, "full"), 1), (InputError("bad"), 1)],
)
def test_only_transient_errors_are_retried(error, attempts, archive):
    calls = []

    class Failing(Runner):
        retry_seconds = (0, 0)

        def step(self, function, *arguments):
            calls.append(function)
            raise error

    with pytest.raises(type(error)):
        run_pipeline(load_config(**archive), FIRST_DAY, Failing(dask=None))
    assert len(calls) == attempts
