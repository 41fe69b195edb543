"""What a failed gate says of why. Shifts as causes are in test_shifts.py."""

import shutil
from datetime import date
from pathlib import Path

import polars as pl

from tagscore import evaluate
from tests.support import Tags, codes, evaluate_quickly

TABLES = Tags.random(0, articles=300).tables
TODAY = date(2026, 3, 3)
LAST_DAY = {"metric": "micro_recall", "slice": "recent", "min": 0.3}
DATED = {"dates": {"recent": [1]}, "as_of": TODAY}


def test_a_missing_partition_is_the_cause(archive):
    shutil.rmtree(Path(archive["predictions"], f"date={TODAY}"))
    message = evaluate(**archive, **DATED, gates=[LAST_DAY]).gates["message"].item()
    assert "to 0 on 3 March, over 20 articles" in message
    assert message.endswith(f"cause: model lacks date={TODAY}. Rerun when it has arrived.")


def test_absent_rows_and_misread_ids_are_causes_and_threshold_advice_is_none():
    rows = TABLES["predictions"]
    models = {
        "late": rows.remove(date=TODAY),
        "misread": rows.with_columns(article_id="urn:" + pl.col("article_id")),
        "strict": {"path": rows, "threshold": 0.9},
    }
    report = evaluate_quickly(
        **TABLES | {"predictions": models}, **DATED, gates=[LAST_DAY], ranking=True
    )
    late, misread, strict = report.gates.filter(passed=False)["message"]
    assert "cause: late has no rows for the 100 articles of 3 March." in late
    assert "or has other ids: `articles` lacks" in misread
    assert report.findings.filter(model="strict", code="better_threshold").height
    assert "cause" not in strict


def test_a_misread_column_is_a_cause():
    rows = TABLES["predictions"].rename({"score": "confidence"})
    gates = [{"metric": "micro_precision", "min": 0.9}]
    report = evaluate_quickly(truth=TABLES["truth"], predictions=rows, gates=gates)
    assert report.gates["message"].item().endswith(codes(report)["ignored_score_column"])


def test_a_gate_that_can_never_have_a_value_says_so():
    gates = [
        {"metric": "micro_roc_auc", "slice": "desk", "slice_value": "city", "min": 0},
        {"metric": "hierarchical_f1", "min": 0},
        {"metric": "recall", "topic": "absent", "min": 0},
    ]
    area, hierarchy, topic = evaluate_quickly(
        **TABLES, slices=["desk"], gates=gates, ranking=True
    ).gates["message"]
    assert "only ever worked out for the slice `all`" in area
    assert "needs `topics` with parents" in hierarchy
    assert "the run has no such topic" in topic
