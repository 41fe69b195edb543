import json

import polars as pl
import pytest

from tagscore import InputError
from tests.support import QUICK, Tags, command, evaluate_quickly, pairs, write_config

TRUTH = pairs(*(f"{number} a" for number in range(10)))


def finding(count):
    """A model with a recall of count / 10, which has answered every article."""
    return TRUTH.with_columns(topic=pl.when(pl.int_range(10) < count).then("topic"))


RECALL = {"metric": "micro_recall"}
CASES = [  # a gate on a model with a recall of 0.6 beside one of 0.8, its status and its bound
    (RECALL | {"min": 0.6}, "passed", 0.6),
    (RECALL | {"min": 0.61}, "failed", 0.61),
    (RECALL | {"min": 0.9, "min_articles": 11}, "not_judged", 0.9),
    (RECALL | {"max_drop": 0.2, "against": "old"}, "passed", 0.6),
    (RECALL | {"max_drop": 0}, "no_history", None),
    (RECALL | {"max_drop": 0, "min": 0.6}, "no_history", 0.6),
    (RECALL | {"max_drop": 0, "min": 0.7}, "failed", 0.7),
    ({"metric": "hamming_loss", "max": 0.3}, "failed", 0.3),
    ({"metric": "hamming_loss", "max_drop": 0.1, "against": "old"}, "failed", 0.3),
    ({"metric": "recall", "topic": "a", "min": 0.7}, "failed", 0.7),
    ({"metric": "recall", "topic": "absent", "min": 0}, "failed", 0),
    ({"metric": "lrap", "min": 0}, "failed", 0),
]
GATES = [gate for gate, _, _ in CASES]


def judge(gates):
    return evaluate_quickly(
        truth=TRUTH,
        predictions={"old": finding(8), "new": finding(6)},
        gates=[gate | {"model": "new"} for gate in gates],
        ranking=True,
    )


@pytest.fixture(scope="module")
def with_every_gate():
    return judge(GATES)


@pytest.mark.parametrize(("gate", "status", "bound"), CASES)
def test_a_gate_has_a_status_and_a_bound(gate, status, bound, with_every_gate):
    row = with_every_gate.gates.filter(gate=GATES.index(gate) + 1)
    assert row.select("status", "passed").rows() == [(status, status != "failed")]
    assert row["bound"].item() == pytest.approx(bound)


def test_a_run_passes_unless_a_gate_fails(with_every_gate):
    assert not with_every_gate.passed
    assert judge([gate for gate, status, _ in CASES if status != "failed"]).passed


def test_history_is_the_last_run_of_each_earlier_date_with_the_same_name(tmp_path):
    def night(day, found, **settings):
        inputs = {"truth": TRUTH, "predictions": finding(found)}
        return evaluate_quickly(**inputs, output=tmp_path, as_of=f"2026-03-0{day}", **settings)

    for day, found in [(1, 9), (2, 1), (2, 8), (3, 2), (4, 1), (5, 1)]:
        night(day, found)
    night(3, 10, name="another")
    gates = [
        {"metric": "micro_recall", "max_drop": 0.1, "against": against}
        for against in ("previous", "median_of_3")
    ]
    judged = night(4, 5, gates=gates).gates
    assert judged["bound"].to_list() == pytest.approx([0.1, 0.7])
    assert "fell from a usual 0.800 to 0.500" in judged.filter(passed=False)["message"].item()


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ({"metric": "micro_f", "min": 0}, 'Did you mean "micro_f1"'),
        ({"min": 0}, "needs a metric or a finding"),
        ({"finding": "shifts"}, 'Did you mean "shift"'),
        ({"finding": "shift"}, "no shift can be found without `dates`"),
        ({"finding": "duplicate_pairs", "min": 0}, "min does not go with finding"),
        ({"metric": "micro_f1", "min": 0, "skip_failed": True}, "skip_failed needs a max_drop"),
        ({"metric": "micro_f1", "min_gain": 0}, "min_gain needs a model in `against`"),
        ({"metric": "micro_f1", "min_gain": 0, "against": "new"}, "the one in `compare_to`"),
        ({"metric": "f1", "topic": "a", "min_gain": 0, "against": "old"}, "never has one"),
    ],
)
def test_a_gate_that_makes_no_sense_is_refused(gate, words):
    with pytest.raises(InputError, match=words):
        evaluate_quickly(truth=TRUTH, predictions={"old": TRUTH, "new": TRUTH}, gates=[gate])


def test_a_gain_must_hold_at_the_worse_end_of_its_interval():
    tags = Tags.random(0, articles=400)
    rows = tags.tables["predictions"]
    models = {
        "old": rows,
        "new": pl.concat([rows, tags.pairs(tags.truth)[:150].with_columns(score=1.0)]),
    }
    settings = tags.tables | {"predictions": models, "accept_findings": ["duplicate_pairs"]}
    gaps = evaluate_quickly(**settings).comparisons
    gain = gaps.filter(metric="micro_f1")["lower"].item()
    saving = -gaps.filter(metric="hamming_loss")["upper"].item()
    gates = [
        {"metric": metric, "against": "old", "min_gain": worse_end + more}
        for metric, worse_end in (("micro_f1", gain), ("hamming_loss", saving))
        for more in (-1e-6, 1e-6)
    ]
    assert evaluate_quickly(**settings, gates=gates).gates["passed"].to_list() == [True, False] * 2


def test_a_gain_without_an_interval_may_be_noise():
    gate = {"metric": "micro_recall", "against": "old", "min_gain": -0.5}
    report = evaluate_quickly(
        truth=TRUTH, predictions={"old": finding(8), "new": TRUTH}, gates=[gate]
    )
    assert not report.passed
    assert "has no interval" in report.gates["message"].item()


def test_a_model_without_scores_is_not_judged_on_ranking_unless_it_is_named():
    models = {"scored": TRUTH.with_columns(score=0.9), "plain": TRUTH}
    gates = [{"metric": "lrap", "min": 0.5}, {"metric": "lrap", "min": 0.5, "model": "plain"}]
    judged = evaluate_quickly(truth=TRUTH, predictions=models, gates=gates, ranking=True).gates
    assert judged["status"].to_list() == ["passed", "not_judged", "failed"]
    assert "it needs scores, and plain has none" in judged["message"][1]


def test_a_gate_on_a_finding_has_one_row():
    models = {"clean": TRUTH, "repeats": pl.concat([TRUTH, TRUTH])}
    gates = [{"finding": "duplicate_pairs", "model": model} for model in (None, "clean")]
    judged = evaluate_quickly(truth=TRUTH, predictions=models, gates=gates).gates
    assert judged.select("finding", "model", "metric", "status").rows() == [
        ("duplicate_pairs", None, None, "failed"),
        ("duplicate_pairs", "clean", None, "passed"),
    ]


def test_a_night_too_small_to_judge_is_passed_over(tmp_path):
    gate = {"metric": "micro_recall", "max_drop": 0.1, "min_articles": 5}
    for day, (truth, found) in enumerate([(TRUTH, 9), (TRUTH[:2], 1), (TRUTH, 2)], 1):
        inputs = {"truth": truth, "predictions": finding(found)[: len(truth)], "gates": [gate]}
        report = evaluate_quickly(**inputs, output=tmp_path, as_of=f"2026-03-0{day}")
    assert report.gates.select("bound", "passed").row(0) == (pytest.approx(0.8), False)


def test_the_rival_is_held_to_the_minimum_too():
    gate = {"metric": "micro_recall", "min": 0.7, "max_drop": 0.1, "against": "old"}
    report = evaluate_quickly(
        truth=TRUTH, predictions={"old": finding(6), "new": TRUTH}, gates=[gate]
    )
    assert report.gates.select("model", "passed").rows() == [("old", False), ("new", True)]


def test_a_models_name_is_not_taken_for_a_status(tmp_path):
    TRUTH.write_parquet(file := tmp_path / "truth.parquet")
    settings = QUICK | {"truth": str(file), "predictions": {"is not judged": str(file)}}
    gates = [{"metric": "micro_f1", "min": 1}]
    config = write_config(tmp_path, **settings, gates=gates, report=False)
    shown = command("evaluate", config, "--no-prefect").stdout
    assert "The one gate passed." in shown
    assert "could not be judged" not in shown


@pytest.mark.parametrize("name", ["previous", "median_of_7"])
def test_against_means_the_model_that_has_that_name(name):
    gate = {"metric": "micro_recall", "max_drop": 0.1, "against": name}
    report = evaluate_quickly(
        truth=TRUTH, predictions={name: finding(8), "new": finding(0)}, gates=[gate]
    )
    assert report.gates.select("model", "status", "bound").rows() == [
        ("new", "failed", pytest.approx(0.7))
    ]


def test_without_against_it_is_history_whatever_the_models_are_named():
    models = {"previous": finding(8), "new": finding(0)}
    gates = [{"metric": "micro_recall", "max_drop": 0.1}]
    report = evaluate_quickly(truth=TRUTH, predictions=models, gates=gates)
    assert report.gates["status"].to_list() == ["no_history", "no_history"]
    assert "against" not in json.loads(report.runs["config"].item())["gates"][0]
