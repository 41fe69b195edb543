"""`evaluate --wait`."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tagscore.flows import waiting
from tests.support import command, query, write_config


@pytest.fixture
def late(archive, tmp_path, monkeypatch):
    """The model lacks a day, which comes after `pauses_needed` pauses. Those take no real time."""

    def sleep(seconds):
        late.pauses.append(seconds)
        if len(late.pauses) == late.pauses_needed:
            held_back.rename(partition)

    partition = Path(archive["predictions"], "date=2026-03-03")
    held_back = partition.rename(tmp_path / "held back")
    late = SimpleNamespace(pauses=[], pauses_needed=None)
    monkeypatch.setattr(
        waiting, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: sum(late.pauses))
    )
    return late


def wait(folder, *flags, **settings):
    return command("evaluate", write_config(folder, notify={}, **settings), "--wait", 2, *flags)


def test_input_that_comes_is_evaluated_without_an_alert(archive, tmp_path, late, webhook):
    late.pauses_needed = 2
    assert wait(tmp_path, "--no-prefect", **archive).exit_code == 0
    assert query(archive["output"], "select 1 from findings where code = 'missing_partition'") == []
    assert (late.pauses, webhook.texts) == ([10, 20], [])


@pytest.mark.parametrize("has_prefect", [False, pytest.param(True, marks=pytest.mark.service)])
def test_input_that_never_comes_alerts_once(has_prefect, archive, tmp_path, late, webhook, request):
    if has_prefect:
        request.getfixturevalue("prefect_server")
    assert wait(tmp_path, *["--no-prefect"] * (not has_prefect), **archive).exit_code == 2
    [alert] = webhook.texts
    assert "After 2 minutes of waiting" in alert and "date=2026-03-03" in alert
    assert sum(late.pauses) == 120


def test_a_config_may_still_go_without_it(archive, tmp_path, late, webhook):
    assert wait(tmp_path, "--no-prefect", **archive, missing_partitions="warn").exit_code == 0
    assert late.pauses == []


def test_another_fault_is_not_waited_out(archive, tmp_path, late, webhook):
    assert wait(tmp_path, "--no-prefect", **archive, slices=["absent"]).exit_code == 2
    assert late.pauses == []
