import json

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tests.support import command, pairs, write_config

TRUTH = pairs(*(f"{number} a" for number in range(10)))


def finding(count):
    """A model with a recall of count / 10."""
    return TRUTH[:count]


@pytest.mark.parametrize(
    ("gate", "passed", "bound"),
    [
        ({"metric": "micro_recall", "min": 0.6}, True, 0.6),
        ({"metric": "micro_recall", "min": 0.61}, False, 0.61),
        ({"metric": "micro_recall", "min": 0.9, "min_articles": 11}, True, 0.9),
        ({"metric": "hamming_loss", "max": 0.3}, False, 0.3),
        ({"metric": "micro_recall", "max_drop": 0.2, "against": "old"}, True, 0.6),
        ({"metric": "hamming_loss", "max_drop": 0.1, "against": "old"}, False, 0.3),
        ({"metric": "micro_recall", "max_drop": 0}, True, None),
        ({"metric": "recall", "topic": "a", "min": 0.7}, False, 0.7),
        ({"metric": "recall", "topic": "absent", "min": 0}, False, 0),
        ({"metric": "lrap", "min": 0}, False, 0),
    ],
)
def test_a_gate_holds_its_bound(gate, passed, bound):
    models = {"old": finding(8), "new": finding(6)}
    report = evaluate(truth=TRUTH, predictions=models, gates=[gate | {"model": "new"}])
    assert report.passed == passed
    assert report.gates["bound"].item() == pytest.approx(bound)


def test_history_is_the_last_run_of_each_earlier_date_with_the_same_name(tmp_path):
    def night(day, found, **settings):
        inputs = {"truth": TRUTH, "predictions": finding(found), "report": False}
        return evaluate(**inputs, output=tmp_path, as_of=f"2026-03-0{day}", **settings)

    for day, found in [(1, 9), (2, 1), (2, 8), (3, 2), (4, 1), (5, 1)]:
        night(day, found)
    night(3, 10, name="another")
    gates = [
        {"metric": "micro_recall", "max_drop": 0.1, "against": against}
        for against in ("previous", "median_of_3")
    ]
    judged = night(4, 5, gates=gates).gates
    assert judged["bound"].to_list() == pytest.approx([0.1, 0.7])
    assert "is 0.5, below the bound 0.7" in judged.filter(~pl.col("passed"))["message"].item()


def test_an_unknown_metric_is_refused_with_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "micro_f1"'):
        evaluate(truth=TRUTH, predictions=TRUTH, gates=[{"metric": "micro_f", "min": 0}])


def test_a_night_too_small_to_judge_is_passed_over(tmp_path):
    gate = {"metric": "micro_recall", "max_drop": 0.1, "min_articles": 5}
    for day, (truth, found) in enumerate([(TRUTH, 9), (TRUTH[:2], 1), (TRUTH, 2)], 1):
        inputs = {"truth": truth, "predictions": finding(found), "gates": [gate], "report": False}
        report = evaluate(**inputs, output=tmp_path, as_of=f"2026-03-0{day}")
    assert report.gates.select("bound", "passed").row(0) == (pytest.approx(0.8), False)


def test_the_rival_is_held_to_the_minimum_too():
    gate = {"metric": "micro_recall", "min": 0.7, "max_drop": 0.1, "against": "old"}
    report = evaluate(truth=TRUTH, predictions={"old": finding(6), "new": TRUTH}, gates=[gate])
    assert report.gates.select("model", "passed").rows() == [("old", False), ("new", True)]


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ({"min": 0.6}, "passed"),
        ({"min": 0.7}, "failed"),
        ({"min": 0.7, "min_articles": 11}, "not_judged"),
        ({"max_drop": 0}, "no_history"),
        ({"max_drop": 0, "min": 0.6}, "no_history"),
        ({"max_drop": 0, "min": 0.7}, "failed"),
    ],
)
def test_a_gate_has_a_status(gate, status):
    report = evaluate(
        truth=TRUTH, predictions=finding(6), gates=[{"metric": "micro_recall"} | gate]
    )
    assert report.gates.select("status", "passed").row(0) == (status, status != "failed")


def test_a_models_name_is_not_taken_for_a_status(tmp_path):
    TRUTH.write_parquet(file := tmp_path / "truth.parquet")
    settings = {"truth": str(file), "predictions": {"is not judged": str(file)}, "report": False}
    config = write_config(tmp_path, **settings, gates=[{"metric": "micro_f1", "min": 1}])
    shown = command("evaluate", config, "--no-prefect").stdout
    assert "1 of 1 check passed." in shown
    assert "could not be judged" not in shown


@pytest.mark.parametrize("name", ["previous", "median_of_7"])
def test_against_means_the_model_that_has_that_name(name):
    gate = {"metric": "micro_recall", "max_drop": 0.1, "against": name}
    report = evaluate(truth=TRUTH, predictions={name: finding(8), "new": finding(0)}, gates=[gate])
    assert report.gates.select("model", "status", "bound").rows() == [
        ("new", "failed", pytest.approx(0.7))
    ]


def test_without_against_it_is_history_whatever_the_models_are_named():
    models = {"previous": finding(8), "new": finding(0)}
    gates = [{"metric": "micro_recall", "max_drop": 0.1}]
    report = evaluate(truth=TRUTH, predictions=models, gates=gates)
    assert report.gates["status"].to_list() == ["no_history", "no_history"]
    assert "against" not in json.loads(report.runs["config"].item())["gates"][0]
