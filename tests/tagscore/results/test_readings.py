"""What would silently ruin a number is a finding, with the line of config that mends it."""

import polars as pl
import pytest

from tagscore.inputs import suspicions
from tests.support import DATA, codes, evaluate_quickly, needs_data, pairs, save

TRUTH = pairs("007 NA", "007 1e5", "7 café", "8")
PLAIN = pairs("1 a", "1 b", "2 a", "3 b", "4 c")


def table(**columns):
    return pl.DataFrame({"article_id": range(1, 1 + len(columns["topic"]))} | columns)


@pytest.mark.parametrize(
    ("predicted", "found"),
    [
        (
            pairs("7 Cafe\u0301", "7 3", "8 3.0", "7 a|b", "7 index", "8 index"),
            {
                "near_duplicate_topics": "'3' and '3.0', 'Cafe\u0301' and 'café'",
                "joined_topics": "separator",
                "topics_never_true": "index",
            },
        ),
        (
            pl.DataFrame({"article_id": ["doc-7"], "topic": [[{"label": "a", "prob": 0.1}]]}),
            {"ignored_score_column": "score: prob", "few_shared_ids": '"doc-7"'},
        ),
        (
            pairs("7 café").with_columns(confidence=0.1),
            {"ignored_score_column": "score: confidence"},
        ),
        (pairs("7 café"), {"under_tagging": "0.333 topics where"}),
        (pairs("7 NA", "8 NA"), {"sparsity_trap": "no better than predicting nothing"}),
        (pairs("7 café:0.93", "8 NA:0.2"), {"joined_topics": 'model.score_separator: ":"'}),
    ],
)
def test_in_predictions(predicted, found):
    messages = codes(evaluate_quickly(truth=TRUTH, predictions=predicted))
    for code, words in found.items():
        assert words in messages[code]


@pytest.mark.parametrize(
    ("truth", "code", "words"),
    [
        (table(topic=["a b", "a", "b c", "c"]), "joined_topics", 'truth.separator: " "'),
        (table(topic=["1 0 0", "0 1 1"]), "indicator_topics", "like 1 0 0"),
        ({"path": table(topic=["1,0,0"]), "separator": ","}, "indicator_topics", "repeat"),
        (
            table(topic=["a", "b"], label=[1, 0]),
            "ignored_truth_column",
            "positive_if: {label: [1]}",
        ),
        (table(topic=["a"], status=["accepted"]), "ignored_truth_column", "{status: [accepted]}"),
        (table(topic=["a"], is_wrong=[True]), "ignored_truth_column", "the values that accept it"),
        (
            {"path": table(topic=["a", "b"], ok=["yes", "Yes"]), "positive_if": {"ok": "yes"}},
            "unmatched_values",
            'passes over the rows whose "ok" is "Yes"',
        ),
        (
            {"path": table(topic=["a"], v=[7.0]), "where": {"v": 7}},
            "unmatched_values",
            'No row meets truth.where: "v" holds "7.0"',
        ),
        (
            {"path": pl.DataFrame({"article_id": [1, 2], "a": [0, None]}), "layout": "wide"},
            "blank_cells",
            '"a" for the article "2"',
        ),
    ],
)
def test_in_truth(truth, code, words):
    assert words in codes(evaluate_quickly(truth=truth, predictions=PLAIN))[code]


def test_a_label_that_is_a_name_is_no_verdict():
    truth = PLAIN.with_columns(label=pl.col("topic").str.to_uppercase())
    assert codes(evaluate_quickly(truth=truth, predictions=PLAIN)) == {}


def test_slice_values_that_drifted_are_named(tmp_path):
    values = {"1": 1, "2": 1.0, "3": "01", "4": "10"}
    files = {
        f"{article}.parquet": pl.DataFrame({"article_id": [article], "edition": [value]})
        for article, value in values.items()
    }
    inputs = {"truth": PLAIN, "predictions": PLAIN, "articles": save(files, tmp_path)}
    found = codes(evaluate_quickly(**inputs, slices=["edition"]))["near_duplicate_slice_values"]
    assert "edition '01' and '1' and '1.0'. Write" in found


def test_an_empty_partition_is_not_blamed_on_the_threshold(tmp_path):
    rows = "article_id,topic\n{},a\n".format
    files = {"truth/d=1/0.csv": rows(1), "truth/d=2/0.csv": rows(2)}
    save(
        files | {"model/d=1/0.csv": rows(1), "model/d=1/1.csv": "", "model/d=2/0.csv": ""}, tmp_path
    )
    inputs = {"truth": tmp_path / "truth", "predictions": tmp_path / "model"}
    report = evaluate_quickly(**inputs, gates=[{"metric": "micro_f1", "min": 0.9}])
    assert "model/d=2/0.csv" in codes(report)["empty_file"]
    assert "under_tagging" not in codes(report)
    assert "cause: model has only empty files for d=2" in report.gates["message"].item()
    with pytest.raises(ValueError, match=r"model lacks d=2\."):
        evaluate_quickly(**inputs, missing_partitions="error")


@needs_data
def test_real_topics_do_not_look_joined():
    names = pl.read_csv(DATA / "iptc_media_topics.csv")
    vocabularies = [names["name"], names["topic"]] + [
        pl.read_parquet(file).to_series(1).drop_nulls().unique()
        for file in DATA.rglob("*truth.parquet")
    ]
    assert len(vocabularies) > 10
    for topics in vocabularies:
        assert suspicions.find_separator(topics, set(topics)) is None


def test_a_verdict_is_seen_though_the_newest_rows_have_none_yet(tmp_path):
    answered = table(topic=["a", "b"], status=["accepted", "rejected"])
    save(
        {"d=1/0.parquet": answered, "d=2/0.parquet": table(topic=["c"], status=["open"])}, tmp_path
    )
    assert "ignored_truth_column" in codes(evaluate_quickly(truth=tmp_path, predictions=PLAIN))
