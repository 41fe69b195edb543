"""Which slice values an article has."""

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tests.support import evaluate_quickly, pairs


def test_slices_cross_and_cut_dates():
    facts = {"article_id": [1, 2], "desk": ["a/b", None], "at": ["2026-03-31", "2027-01-01"]}
    report = evaluate_quickly(
        truth=pairs("1 a", "2 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame(facts),
        slices=[["desk", {"column": "at", "by": "month"}], {"column": "at", "by": "week"}],
    )
    rows = report.metrics.filter(metric="micro_recall").select("slice", "slice_value", "value")
    assert set(rows.rows()) == {
        ("all", "all", 0.5),
        ("desk/at:month", "a\\/b/2026-03", 1),
        ("desk/at:month", "(none)/2027-01", 0),
        ("at:week", "2026-W14", 1),
        ("at:week", "2026-W53", 0),
    }


def test_recent_crosses_with_values_of_any_text():
    facts = {"article_id": [1, 2], "desk": ["5%s", "a/b"], "date": ["2026-03-02", "2026-03-01"]}
    report = evaluate_quickly(
        truth=pairs("1 a", "2 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame(facts),
        slices=[["desk", "recent"]],
        dates={"recent": [1, 7]},
        as_of="2026-03-02",
    )
    rows = report.metrics.filter(slice="desk/recent", metric="micro_recall")
    assert dict(rows.select("slice_value", "value").rows()) == {
        "5%s/last_1d": 1,
        "5%s/last_7d": 1,
        "a\\/b/last_7d": 0,
    }


def test_a_column_named_recent_crosses_like_any_other():
    articles = pl.DataFrame({"article_id": [1], "desk": "city", "recent": "yes"})
    tags = {"truth": pairs("1 a"), "predictions": pairs("1 a")}
    report = evaluate_quickly(**tags, articles=articles, slices=[["recent", "desk"]])
    assert set(report.metrics["slice_value"]) == {"all", "yes/city"}


@pytest.mark.parametrize(
    ("ids", "message"), [(range(10_001), "limit is 10,000"), ([1, 1], 'article "1" twice')]
)
def test_a_bad_slice_column_is_refused(ids, message):
    articles = pl.DataFrame({"article_id": ids, "desk": range(len(ids))})
    with pytest.raises(InputError, match=message):
        evaluate_quickly(
            truth=pairs("1 a"), predictions=pairs("1 a"), articles=articles, slices=["desk"]
        )


def test_an_article_that_only_a_model_has_is_in_its_partitions_slice(tmp_path):
    pairs("1 a").write_parquet(tmp_path / "truth/desk=city/0.parquet", mkdir=True)
    pairs("1 a", "2 a").write_parquet(tmp_path / "model/desk=city/0.parquet", mkdir=True)
    report = evaluate_quickly(
        truth=tmp_path / "truth", predictions=tmp_path / "model", slices=["desk"]
    )
    rows = report.metrics.filter(slice="desk", metric="micro_precision")
    assert rows.select("slice_value", "value").rows() == [("city", 0.5)]


def test_of_several_such_partitions_the_first_in_text_order_decides(tmp_path):
    pairs("1 a").write_parquet(tmp_path / "truth/desk=sport/0.parquet", mkdir=True)
    pairs("1 a", "2 a").write_parquet(tmp_path / "model/desk=sport/0.parquet", mkdir=True)
    pairs("2 b").write_parquet(tmp_path / "model/desk=city/0.parquet", mkdir=True)
    report = evaluate_quickly(
        truth=tmp_path / "truth", predictions=tmp_path / "model", slices=["desk"]
    )
    rows = report.metrics.filter(slice="desk", metric="micro_precision")
    assert dict(rows.select("slice_value", "value").rows()) == {"city": 0, "sport": 1}


def test_a_slice_value_without_tags_has_every_metric():
    report = evaluate(
        truth=pairs("1 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame({"article_id": [1, 2], "desk": ["tagged", "empty"]}),
        topics=pl.DataFrame({"topic": ["a", "b"], "parent": ["b", None]}),
        slices=["desk"],
    )
    names = report.metric_catalog["metric"].to_list()
    assert {"macro_f1", "hierarchical_f1", "micro_f1"} < set(names)
    for value in ("all", "tagged", "empty"):
        assert report.metrics.filter(slice_value=value)["metric"].to_list() == names


def test_a_slice_value_without_scores_has_its_ranking_metrics():
    report = evaluate_quickly(
        truth=pairs("1 a", "2 a"),
        predictions=pairs("1 a 0.9", "1 b 0.1"),
        articles=pl.DataFrame({"article_id": [1, 2], "desk": ["scored", "unscored"]}),
        ranking=True,
        slices=["desk"],
    )
    values = dict(report.metrics.filter(slice_value="unscored").select("metric", "value").rows())
    assert (values["hit_at_1"], values["ndcg_at_3"], values["coverage_error"]) == (0, 0, 2)
