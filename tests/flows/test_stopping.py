"""Real processes that are told to stop, or whose reader goes away."""

import fcntl
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BIN, running, wait_until, write_config

# The command, with a conversion that never ends and hears no signal, like a call into a library.
STUCK = """
import pathlib, sys, threading
from tagscore.cli import app
from tagscore.inputs.reshape import conversion
def convert_file(path):
    pathlib.Path(sys.argv[2]).with_name("converting").touch()
    threading.Event().wait()
conversion.convert_file = convert_file
app()
"""


def test_ctrl_c_ends_the_wait_for_the_lock(archive, tmp_path):
    line = BIN / "tagscore", "evaluate", write_config(tmp_path, **archive), "--no-prefect"
    Path(archive["output"]).mkdir()
    with open(f"{archive['output']}/.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with running(*line, stderr=subprocess.PIPE, text=True) as process:
            assert "Waiting for another run" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("flags", [["--no-prefect"], []])
def test_sigterm_ends_a_stuck_job_and_notifies_once(flags, tmp_path, webhook, prefect_server):
    from prefect.settings import get_current_settings

    (tmp_path / "tags.csv").write_text("article_id,topic\n1,a\n")
    config = write_config(tmp_path, truth="tags.csv", notify={})
    environment = os.environ | {"PREFECT_API_URL": get_current_settings().api.url}
    line = sys.executable, "-c", STUCK, "evaluate", config, *flags
    with running(*line, stderr=subprocess.PIPE, text=True, env=environment) as process:
        wait_until((tmp_path / "converting").exists)
        process.terminate()
        assert process.wait(60) == 1
        assert "Traceback" not in process.stderr.read()
    [message] = webhook.texts
    assert "the run failed" in message


def test_a_closed_pipe_leaves_the_exit_code_as_it_is(archive, tmp_path):
    config = write_config(tmp_path, **archive, gates=[{"metric": "micro_f1", "min": 1}])
    line = BIN / "tagscore", "evaluate", config, "--no-prefect"
    with running(*line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
        assert process.wait() == 3
