"""Gates against earlier dates, on one history: a good level, and then a drop that lasts."""

import shutil
from datetime import date

import pytest

from tests.support import evaluate_quickly, pairs

TRUTH = pairs(*(f"{number} a" for number in range(10)))
GATE = {"metric": "micro_recall", "max_drop": 0.1}


def night(output, day, found, gates, **settings):
    """With a recall of found / 10."""
    inputs = {"truth": TRUTH, "predictions": TRUTH[:found]} | settings
    return evaluate_quickly(**inputs, gates=gates, output=output, as_of=date(2026, 3, day))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    output = tmp_path_factory.mktemp("history")
    for day, found in enumerate([9, 5, 5], 1):
        night(output, day, found, [GATE | {"skip_failed": True}])
    return output


@pytest.fixture
def output(history, tmp_path):
    return shutil.copytree(history, tmp_path / "out", symlinks=True)


def test_a_lasting_drop_fails_until_its_level_is_accepted(output):
    keys = [
        {"skip_failed": False},
        {},
        {"history_since": "2026-03-03", "skip_failed": False},
        {"history_since": "2026-03-04"},
        {"history_since": "2026-03-04", "require_history": True},
        {"history_since": "2026-03-03"},
    ]
    gates = night(output, 4, 5, [GATE | each for each in keys]).gates
    assert gates.select("status", "bound").rows() == [
        ("passed", pytest.approx(0.4)),
        ("failed", pytest.approx(0.8)),
        ("passed", pytest.approx(0.4)),
        ("no_history", None),
        ("failed", None),
        ("no_history", None),
    ]
    assert gates["message"][1] == (
        "model: micro recall fell from 0.900 to 0.500, over 10 articles (allowed: at least 0.800)."
    )


def test_another_metrics_failures_are_not_skipped(output):
    gate = {"metric": "micro_f1", "max_drop": 0, "skip_failed": True}
    assert night(output, 4, 5, [gate]).gates["status"].item() == "passed"


def test_a_night_that_only_lacked_history_is_history(tmp_path):
    gates = [GATE | {"skip_failed": True, "require_history": True}]
    first, second = (night(tmp_path, day, 9, gates).gates for day in (1, 2))
    assert "Check that `output` is kept" in first["message"].item()
    assert (first["status"].item(), second["status"].item()) == ("failed", "passed")
