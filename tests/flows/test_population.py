"""Who is judged when truth is a sample, comes late or is absent, and when predictions are."""

import shutil
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore import InputError, evaluate
from tests.support import (
    EVERY_TABLE,
    FIRST_DAY,
    QUICK,
    Tags,
    codes,
    command,
    evaluate_quickly,
    pairs,
    write_config,
    write_days,
)

TAGS = Tags.random(0, articles=200, days=4)
DAYS = [FIRST_DAY + timedelta(days=number) for number in range(4)]
AUDITED = pl.col("article_id").str.ends_with("1")  # 10 articles each of the second and last day


@pytest.fixture
def audit(tmp_path):
    """A tenth of the articles have truth, and a weight."""
    inputs = TAGS.write(tmp_path)
    shutil.rmtree(inputs["truth"])
    stated = TAGS.articles.select("article_id", "date")  # some have no topics
    truth = pl.concat([TAGS.tables["truth"], stated], how="diagonal")
    write_days(truth.filter(AUDITED), tmp_path / "truth")
    write_days(TAGS.articles.with_columns(w=pl.when(AUDITED).then(10)), tmp_path / "articles")
    articles = {"path": inputs["articles"], "weight": "w"}
    return inputs | QUICK | {"articles": articles, "population": "truth", "dates": {"recent": [1]}}


def test_an_audit_judges_its_articles_and_only_watches_the_others(audit, tmp_path, daily_shards):
    config = write_config(
        tmp_path, **audit | EVERY_TABLE, slices=["desk"], missing_partitions="error"
    )
    result = command("evaluate", config, "--no-prefect", "--as-of", DAYS[3])
    assert (
        "Judged 20 of 200 articles, dated 2026-03-02 to 2026-03-04, "
        'weighted by "w" to stand for 200.'
    ) in result.stdout

    report = evaluate(config, as_of=DAYS[3])
    sample = {name: table.filter(AUDITED) for name, table in TAGS.tables.items()}
    assert report.value("macro_f1") == pytest.approx(evaluate_quickly(**sample).value("macro_f1"))
    about = report.runs.select("articles", "watched_articles", "first_day", "last_day").row(0)
    assert about == (20, 200, DAYS[1], DAYS[3])
    assert not codes(report).keys() & {"rows_left_out", "unlabelled_articles", "partial_model"}


def test_a_late_audit_recounts_only_its_own_shard(audit, tmp_path, daily_shards):
    settings = audit | {"as_of": DAYS[3], "output": tmp_path / "out", "report": False}
    evaluate(**settings)
    late = TAGS.articles.filter(date=DAYS[0])
    write_days(late.with_columns(w=5), tmp_path / "articles")
    write_days(late.select("article_id", "date", topic=pl.lit("t00"))[:10], tmp_path / "truth")
    about = evaluate(**settings).runs
    assert about.select("shards", "shards_reused", "estimated_articles").row(0) == (4, 3, 250)


def test_a_models_partition_is_missed_though_the_audit_is_one_file(audit, tmp_path, daily_shards):
    shutil.rmtree(tmp_path / f"predictions/date={DAYS[1]}")
    report = evaluate(**audit | {"truth": TAGS.tables["truth"].filter(AUDITED)}, as_of=DAYS[3])
    assert codes(report)["missing_partition"].startswith("model lacks date=2026-03-02.")


def test_truth_that_ends_before_the_articles_is_reported():
    truth = TAGS.tables["truth"].filter(pl.col("date") < DAYS[3])
    found = codes(evaluate_quickly(**TAGS.tables | {"truth": truth}, dates={}, as_of=DAYS[3]))
    assert "the 50 later articles" in found["late_truth"]
    assert found["late_truth"].endswith("dates.truth_lag_days: 1")


def test_a_window_that_nobody_audited_is_named(audit):
    assert (
        "no articles with truth in last_1d"
        in codes(evaluate(**audit, as_of=DAYS[2]))["no_recent_articles"]
    )
    with pytest.raises(InputError, match="truth has no row for any that"):
        evaluate(**audit, as_of=DAYS[0])


@pytest.mark.parametrize("lists_articles", [True, False])
def test_with_most_articles_unlabelled_there_is_no_verdict_and_no_advice(lists_articles):
    truth, everyone = pairs("1 a", "2 a"), pairs(*(f"{number} a" for number in range(5)))
    settings = {"truth": truth, "predictions": {"old": truth, "new": everyone}}
    report = evaluate_quickly(**settings, articles=everyone if lists_articles else None)
    assert report.value("micro_precision", "new") == 0.4
    assert "unlabelled_articles" in codes(report)
    assert not codes(report).keys() & {"over_tagging", "sparsity_trap"}
    assert set(report.comparisons["doubt"]) == {"unlabelled_articles"}

    vouched = evaluate_quickly(**settings, articles=everyone, population="articles")
    assert codes(vouched).keys() == {"over_tagging", "sparsity_trap"}
    assert set(vouched.comparisons["doubt"]) == {None}


def test_half_of_the_listed_articles_may_lack_truth():
    report = evaluate(truth=pairs("1 a"), predictions=pairs("1 a"), articles=pairs("1", "2"))
    assert not codes(report)


def test_late_truth_is_not_missing_but_late_predictions_are(tmp_path):
    inputs = TAGS.write(tmp_path) | {"missing_partitions": "error"}
    expected = evaluate(**inputs, dates={"recent": [1]}, as_of=DAYS[1])
    for day in DAYS[2:]:
        shutil.rmtree(tmp_path / f"truth/date={day}")
    settings = inputs | {"dates": {"recent": [1], "truth_lag_days": 2}, "as_of": DAYS[3]}
    report = evaluate(**settings)
    assert_frame_equal(
        report.metrics.drop("run_id", "as_of"), expected.metrics.drop("run_id", "as_of")
    )
    assert report.runs.select("articles", "watched_articles").row(0) == (100, 200)

    shutil.rmtree(tmp_path / f"predictions/date={DAYS[3]}")
    with pytest.raises(InputError, match=r"^model lacks date=2026-03-04\."):
        evaluate(**settings)


@pytest.mark.parametrize(("absent", "present"), [("truth", "model"), ("predictions", "truth")])
def test_a_run_with_one_side_has_the_numbers_that_need_no_other(absent, present, tmp_path):
    settings = TAGS.write(tmp_path) | {"topics": TAGS.topics, "slices": ["desk"], "dates": {}}
    whole = evaluate(**settings, as_of=DAYS[3])
    report = evaluate(write_config(tmp_path, **settings | {absent: None}), as_of=DAYS[3])
    for name in ("traits", "topic_traits"):
        expected = getattr(whole, name).filter(source=present).drop("run_id", "name")
        assert_frame_equal(getattr(report, name).drop("run_id", "name"), expected)
    kept = ["predicted_cardinality", "tagged_share"] if absent == "truth" else []
    expected = whole.metrics.filter(pl.col("metric").is_in(kept)).drop("run_id", "name")
    assert_frame_equal(report.metrics.drop("run_id", "name"), expected)
    for name in ("topic_metrics", "threshold_curve", "confusions", "examples", "findings"):
        assert getattr(report, name).is_empty(), name
    with pytest.raises(InputError, match="no metric"):
        report.value("micro_f1")
    assert "What the tags are like" in (tmp_path / "reports/latest/report.html").read_text()


def test_without_truth_dates_come_from_a_models_partitions(tmp_path):
    predictions = TAGS.write(tmp_path)["predictions"]
    gates = [{"metric": "tagged_share", "slice": "recent", "min": 1}]
    report = evaluate_quickly(
        predictions=predictions, dates={"recent": [1]}, as_of=DAYS[3], gates=gates
    )
    last = TAGS.tables["predictions"].filter(date=DAYS[3])
    tagged = last.group_by("article_id").agg(pl.max("score") >= 0.5)["score"].mean()
    assert report.gates.select("value", "status").row(0) == (pytest.approx(tagged), "failed")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "truth and predictions are missing"),
        ({"predictions": "-", "population": "truth"}, "population: `truth` is not set"),
        ({"truth": "-", "population": "articles"}, "population: `articles` is not set"),
        ({"truth": "-", "gates": [{"metric": "micro_f1", "min": 0}]}, "`predictions` is not set"),
        ({"predictions": "-", "gates": [{"metric": "micro_f1", "min": 0}]}, "without `truth`"),
    ],
)
def test_a_setting_that_needs_an_absent_input_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        evaluate(**settings)
