"""Real processes, killed or run side by side."""

import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tagscore import evaluate
from tagscore.results.catalog import TABLES
from tests.support import BIN, EVERY_TABLE, Tags, assert_same_numbers, running, write_config

ALL_BUT_RANKING = EVERY_TABLE | {"ranking": False}

# Sends itself SIGKILL just after the given call of a function.
DYING = """
import importlib, itertools, os, sys
config, module, name, call = sys.argv[1:]
module, calls = importlib.import_module("tagscore." + module), itertools.count(1)
function = getattr(module, name)
def dying(*arguments, **options):
    result = function(*arguments, **options)
    if next(calls) == int(call):
        os.kill(os.getpid(), 9)
    return result
setattr(module, name, dying)
from tagscore.runtime import budget
budget.SIZES = budget.Sizes(group_rows=1)
import tagscore
tagscore.evaluate(config)
"""


@pytest.fixture(scope="module")
def undisturbed():
    """A run on the tags of `archive`."""
    return evaluate(**Tags.random(0).tables, **ALL_BUT_RANKING)


def whole_runs(output):
    runs = sorted(Path(output).glob("runs/*"))
    for folder in [*runs, Path(output, "latest")]:
        assert {file.stem for file in folder.glob("*.parquet")} == set(TABLES)
    return len(runs)


@pytest.mark.long
@pytest.mark.parametrize(
    ("module", "function", "call", "reused"),
    [
        ("matching.loaded", "find_attributes", 2, 1),
        ("states.count.archive", "count_shard", 2, 2),
        ("flows.pipeline", "write_draft", 1, 3),
        ("runtime.storage", "move_folder", 4, 3),  # the run is there, and `latest` is not moved
    ],
)
def test_after_a_kill_the_next_run_resumes(
    module, function, call, reused, archive, undisturbed, tmp_path, daily_shards
):
    evaluate(**archive, name="news")  # an earlier run, whose shards have too few states to reuse
    settings = archive | ALL_BUT_RANKING | {"memory": "650MB"}  # one worker, so shards end in turn
    config = write_config(tmp_path, **settings)
    died = subprocess.run([sys.executable, "-c", DYING, config, module, function, str(call)])
    assert died.returncode == -signal.SIGKILL
    assert whole_runs(archive["output"]) == 1 + (function == "move_folder")

    report = evaluate(config)
    assert report.runs["shards_reused"].item() == reused
    assert_same_numbers(report, undisturbed)
    assert not Path(archive["output"], "state/scratch").exists()


def test_two_runs_at_once_both_publish(archive, tmp_path):
    line = BIN / "tagscore", "evaluate", write_config(tmp_path, **archive), "--no-prefect"
    with running(*line) as one, running(*line) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert whole_runs(archive["output"]) == 2


def test_a_disk_that_takes_no_more_leaves_earlier_runs_alone(archive, tmp_path):
    evaluate(**archive)
    failed = subprocess.run(
        [BIN / "tagscore", "evaluate", write_config(tmp_path, **archive), "--no-prefect"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert "Earlier runs are untouched" in failed.stderr
    assert whole_runs(archive["output"]) == 1
