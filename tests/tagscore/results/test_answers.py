"""An article without a row of a model may have no tags, or lie beyond the end of a cut export."""

from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.stories import PROMOTION, Stories, overall
from tests.support import DATA, codes, doubts, evaluate_quickly, needs_data, told

IS_EARLY = pl.col("article_id") < 1600


@pytest.fixture
def stories():
    return Stories()


@pytest.fixture
def cut_short(stories):
    """Live, which lacks the last fifth, and a candidate that is truly worse."""
    return stories.tagger(0.8).filter(IS_EARLY), stories.tagger(0.72)


def test_a_cut_export_is_a_doubt_that_gives_both_readings(stories, cut_short):
    report = stories.compare(*cut_short, gates=[PROMOTION])
    assert doubts(report) == [("live", "unanswered_articles")]
    assert report.gates.select("status", "doubt").rows() == [("failed", "unanswered_articles")]
    for words in ("both answered it is ahead by", "`unanswered: skip`", "`unanswered: no_tags`"):
        assert words in codes(report)["unanswered_articles"]


def test_no_tags_says_that_absence_is_an_answer(stories, cut_short):
    report = stories.compare(*cut_short, gates=[PROMOTION], unanswered="no_tags")
    assert report.passed and overall(report)["beyond_noise"]


def test_skip_equals_a_run_on_the_articles_that_all_answered(stories, cut_short):
    report = stories.compare(*cut_short, gates=[PROMOTION], unanswered="skip")
    answered = set.intersection(*(set(tags["article_id"]) for tags in cut_short))
    listed = stories.articles.filter(pl.col("article_id").is_in(answered))
    expected = stories.compare(*cut_short, articles=listed)
    for table in ("metrics", "topic_metrics", "comparisons"):
        assert_frame_equal(*(getattr(each, table).drop("run_id") for each in (report, expected)))
    assert overall(report)["upper"] < 0 and not report.passed
    assert f"Skipped: {2000 - len(answered)} articles" in told(report)
    for model, tags in zip(("live", "candidate"), cut_short, strict=True):
        lacked = 2000 - tags["article_id"].n_unique()
        assert f"{model} has no row for {lacked} articles" in told(report)


def test_a_model_need_not_answer_outside_its_period(stories):
    retired = {"path": stories.truth.filter(pl.col("article_id") < 900), "until": date(2026, 3, 10)}
    report = stories.compare(retired, stories.truth, unanswered="skip", dates={"recent": []})
    judged = report.metrics.filter(metric="micro_f1").select("model", "articles")
    assert dict(judged.rows()) == {"live": 900, "candidate": 1900}


def test_a_rival_that_only_a_gate_names_is_looked_at_too(stories, cut_short):
    models = {"first": stories.tagger(0.4), "live": cut_short[0], "candidate": cut_short[1]}
    gate = {"metric": "micro_f1", "model": "candidate", "against": "live", "max_drop": 0}
    report = evaluate_quickly(truth=stories.truth, predictions=models, gates=[gate])
    assert report.gates.select("status", "doubt").rows() == [("failed", "unanswered_articles")]


def test_a_cut_export_is_no_easy_yardstick(stories):
    live, candidate = stories.tagger(0.9).filter(IS_EARLY), stories.tagger(0.7)
    gate = {"metric": "micro_f1", "against": "live", "max_drop": 0.05}
    report = stories.compare(live, candidate, gates=[gate])
    assert -0.05 < overall(report)["difference"] < 0
    assert report.gates.select("status", "doubt").rows() == [("failed", "unanswered_articles")]


@pytest.mark.parametrize("recall", [0.2, 0.5, 0.7])
def test_a_model_that_is_merely_weaker_is_not_in_doubt(recall, stories):
    report = stories.compare(stories.tagger(recall), stories.tagger(0.9), gates=[PROMOTION])
    assert report.passed and doubts(report) == []


@needs_data
def test_no_doubt_falls_on_reuters_tags_at_any_usual_threshold():
    folder = DATA / "reuters"
    scores = pl.read_parquet(folder / "logistic", hive_partitioning=False)
    models = {"svm": folder / "svm"} | {
        f"from_{threshold}": scores.filter(pl.col("score") >= threshold).drop("score")
        for threshold in (0.15, 0.3, 0.5, 0.9)
    }
    assert doubts(evaluate_quickly(truth=folder / "truth", predictions=models)) == []


def test_a_weaker_model_does_not_hide_its_cut_in_a_small_sample():
    stories = Stories(600)
    live = stories.tagger(0.74).filter(pl.col("article_id") < 510)
    assert doubts(stories.compare(live, stories.tagger(0.8))) == [("live", "unanswered_articles")]


def test_a_few_heavy_articles_are_enough_for_a_doubt(stories):
    is_cut = pl.col("article_id") >= 1970
    listed = stories.articles.with_columns(w=pl.when(is_cut).then(20).otherwise(1))
    live, candidate = stories.tagger(0.9).remove(is_cut), stories.tagger(0.85)
    report = stories.compare(live, candidate, articles={"path": listed, "weight": "w"})
    assert doubts(report) == [("live", "unanswered_articles")]


def test_a_cautious_rival_does_not_hide_a_cut():
    stories = Stories(4000, share=0.12)
    live, candidate = stories.tagger(0.9, 0.02), stories.tagger(0.68, 0.001)
    gate = {"metric": "micro_f1", "against": "live", "max_drop": 0.02}
    report = stories.compare(live.filter(pl.col("article_id") < 3250), candidate, gates=[gate])
    assert ("live", "unanswered_articles") in doubts(report) and not report.passed


def test_a_small_desk_without_any_row_is_a_doubt(stories):
    listed = stories.articles.with_columns(desk=pl.col("article_id") < 35)
    live = stories.tagger(0.8).filter(pl.col("article_id") >= 35)
    report = stories.compare(live, stories.tagger(0.9), articles=listed, slices=["desk"])
    assert "any of the 35 articles with desk true" in codes(report)["unanswered_articles"]


def test_absent_rows_make_up_no_gain(stories):
    live, candidate = stories.tagger(0.65).filter(pl.col("article_id") < 1800), stories.tagger(0.8)
    report = stories.compare(live, candidate, gates=[PROMOTION | {"min_gain": 0.115}])
    assert overall(report)["lower"] > 0.115
    assert report.gates.select("status", "doubt").rows() == [("failed", "unanswered_articles")]
