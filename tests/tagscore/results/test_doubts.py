"""A model in doubt gets no verdict, no advice and no passed gate that the doubt could decide."""

import polars as pl
import pytest

from tagscore import InputError
from tests.stories import PROMOTION, Stories, overall
from tests.support import (
    QUICK,
    codes,
    command,
    doubts,
    evaluate_quickly,
    pairs,
    save,
    told,
    write_config,
)

FLOOR = {"metric": "micro_f1", "min": 0.1}
DATED = {"dates": {"recent": []}}


@pytest.fixture
def stories():
    return Stories()


def outcomes(report):
    return report.gates.select("gate", "model", "status", "doubt").rows()


def assert_no_verdict(report):
    assert not report.comparisons["beyond_noise"].any()
    for claim in (", beyond noise", "Consider replacing", "gates passed", "no warnings"):
        assert claim not in told(report)
    assert "No verdict between candidate and live" in told(report)


@pytest.mark.parametrize(
    ("days", "words"),
    [
        ((6, 13), "no row for 2026-03-07 to 2026-03-14, so 40% of its articles"),
        ((0, 3), "set `predictions.live.since: 2026-03-05`"),
        ((16, 19), "set `predictions.live.until: 2026-03-16`"),
    ],
)
def test_lost_days_promote_no_worse_candidate(days, words, stories):
    live, candidate = stories.without_days(stories.tagger(0.8), *days), stories.tagger(0.75)
    report = stories.compare(live, candidate, gates=[PROMOTION, FLOOR], **DATED)
    assert overall(report)["difference"] > 0.03
    assert doubts(report) == [("live", "partial_model")]
    assert_no_verdict(report)
    assert outcomes(report) == [
        (1, "candidate", "failed", "partial_model"),
        (2, "live", "passed", None),  # with its rows, it could only do better
        (2, "candidate", "passed", None),
    ]
    assert told(report).index("In doubt") < told(report).index(words) < told(report).index("Gate 1")


def test_an_empty_day_that_chance_explains_is_no_hole():
    stories = Stories(count=60, days=30)
    live = stories.tagger(0.15, false_rate=0)
    assert stories.articles.join(live, on="article_id")["date"].n_unique() < 24
    assert "partial_model" not in codes(stories.compare(live, live, **DATED))


def test_a_rerun_beside_the_first_run_wins_nothing(stories):
    both_runs = pl.concat([stories.tagger(0.6), stories.tagger(0.6)])
    report = stories.compare(stories.tagger(0.6), both_runs, gates=[PROMOTION, FLOOR])
    assert overall(report)["lower"] > 0
    assert_no_verdict(report)
    assert outcomes(report) == [
        (1, "candidate", "failed", "duplicate_pairs"),
        (2, "live", "passed", None),
        (2, "candidate", "failed", "duplicate_pairs"),
    ]
    assert "set `accept_findings: [duplicate_pairs]`" in told(report)


def test_only_repeats_that_disagree_are_a_doubt(stories):
    tags = stories.tagger(0.7)
    scored = tags.with_columns(score=stories.random.uniform(0.5, 1, tags.height))
    rescored = scored.with_columns(pl.col("score").reverse())
    models = {
        "copied": pl.concat([tags, tags]),
        "partly_copied": pl.concat([scored, scored[::2]]),
        "saved_again": pl.concat([scored, scored.with_columns(pl.col("score").round(5))]),
        "aliased": scored,
        "a_few_rescored": pl.concat([scored, rescored.filter(pl.col("article_id") < 80)]),
        "rescored": pl.concat([scored, rescored.filter(pl.col("article_id") < 160)]),
    }
    report = evaluate_quickly(truth=stories.truth, predictions=models, aliases={"t1": "t2"})
    assert set(report.findings.filter(code="duplicate_pairs")["model"]) == {None, *models}
    assert doubts(report) == [("rescored", "duplicate_pairs")]


def test_a_doubt_about_truth_concerns_every_model(stories):
    truth = stories.truth.with_columns(
        answer=pl.Series(["accept", "reject"]).gather(
            stories.random.integers(2, size=stories.truth.height)
        )
    )
    gates = [FLOOR, {"finding": "under_tagging"}]
    report = stories.compare(stories.tagger(0.3), stories.tagger(0.9), truth=truth, gates=gates)
    assert_no_verdict(report)
    assert outcomes(report) == [
        (1, "live", "failed", "ignored_truth_column"),
        (1, "candidate", "failed", "ignored_truth_column"),
        (2, None, "not_judged", None),
    ]
    assert "under_tagging" not in codes(report)


def test_a_few_joined_topics_are_a_warning_and_many_a_doubt(stories):
    def joined(share):
        is_joined = pl.int_range(pl.len()) < share * pl.len()
        return stories.truth.with_columns(
            topic=pl.when(is_joined).then(pl.col("topic") + "|t0").otherwise("topic")
        )

    report = stories.compare(joined(0.04), joined(0.06))
    found = report.findings.filter(code="joined_topics").select("model", "level", "is_doubt")
    assert found.rows() == [("live", "warning", False), ("candidate", "warning", True)]


def test_an_accepted_finding_stays_in_the_table_and_leaves_the_summary(tmp_path):
    save({"tags.csv": "article_id,topic,confidence\n1,a,0.9\n1,b,0.1\n"}, tmp_path)
    save({"truth.csv": "article_id,topic\n1,a\n1,b\n"}, tmp_path)
    settings = QUICK | {"truth": str(tmp_path / "truth.csv"), "report": False, "gates": [FLOOR]}
    settings["predictions"] = str(tmp_path / "tags.csv")
    assert "confidence" in command("check", write_config(tmp_path, **settings)).output
    assert not evaluate_quickly(**settings).passed

    settings["accept_findings"] = ["ignored_score_column"]
    assert "confidence" not in command("check", write_config(tmp_path, **settings)).output
    report = evaluate_quickly(**settings)
    found = report.findings.filter(code="ignored_score_column").select("level", "is_doubt")
    assert found.rows() == [("info", False)]
    assert "The one gate passed." in told(report) and "confidence" not in told(report)


def test_a_mistyped_code_cannot_be_accepted():
    with pytest.raises(InputError, match=r'accept_findings.*Did you mean "duplicate_pairs"'):
        evaluate_quickly(truth=pairs("1 a"), accept_findings=["duplicate_pair"])


def test_truth_that_drops_out_of_the_articles_is_in_the_first_lines(stories):
    tags = stories.tagger(0.8)
    report = stories.compare(tags, tags, articles=stories.articles[:1500], gates=[FLOOR])
    assert str(report).splitlines()[1:4] == [
        "No gate failed, but the inputs need a look.",
        "Judged 1,500 of 2,000 articles, unweighted. The run has 10 topics.",
        "Left out: 500 articles with truth that `articles` lacks.",
    ]


def test_listed_topics_are_no_near_duplicates():
    tags = pairs("1 250.0", "2 250.00")
    assert "near_duplicate_topics" in codes(evaluate_quickly(truth=tags))
    listed = evaluate_quickly(truth=tags, topics=tags.select("topic"))
    assert "near_duplicate_topics" not in codes(listed)


def test_absent_rows_pass_no_gate_that_predicting_nothing_would_help(stories):
    live = stories.without_days(stories.tagger(0.8, false_rate=0.3), 5, 14)
    gates = [
        {"metric": "cost_per_article", "max": 100},
        {"metric": "fp", "topic": "t1", "max": 1000},
        {"metric": "fn", "topic": "t1", "max": 1000},
    ]
    inputs = {"truth": stories.truth, "articles": stories.articles, "predictions": live}
    report = evaluate_quickly(**inputs, **DATED, gates=gates, costs={"invented": 5})
    assert report.gates["doubt"].to_list() == ["partial_model", "partial_model", None]


def test_days_without_truth_are_a_doubt(stories):
    models, truth = (
        (stories.tagger(0.6), stories.tagger(0.8)),
        stories.without_days(stories.truth, 6, 9),
    )
    report = stories.compare(*models, truth=truth, **DATED)
    assert doubts(report) == [(None, "partial_truth")]
    assert doubts(stories.compare(*models, truth=truth, population="truth", **DATED)) == []


def test_a_night_in_doubt_is_no_history(stories, tmp_path):
    one_run = stories.tagger(0.6)
    gate = {"metric": "micro_f1", "max_drop": 0.01, "skip_failed": False}
    for day, rows in enumerate([pl.concat([one_run, stories.tagger(0.6)]), one_run], 1):
        inputs = {"truth": stories.truth, "predictions": rows, "gates": [gate]}
        report = evaluate_quickly(**inputs, output=tmp_path, as_of=f"2026-03-0{day}")
    assert report.gates["status"].item() == "no_history"


@pytest.mark.parametrize("ranked", [False, True])
def test_a_second_answer_that_shares_no_topic_is_a_doubt(ranked, tmp_path):
    first = pl.DataFrame({"article_id": range(40), "topic": [["a"]] * 40})
    answers = {
        "asked_again": first[:4].with_columns(topic=["b"]),
        "copied": first,
        "asked_in_vain": first.with_columns(topic=["NONE"]),
        "retried": first.with_columns(pl.col("topic").list.head(0)),  # a failed call before each
    }
    untagged = answers["retried"].with_columns(pl.col("article_id") + 40)
    models = {}
    for name, rows in answers.items():
        save({f"{name}/0": rows, f"{name}/1": pl.concat([first, untagged])}, tmp_path)
        models[name] = {"path": tmp_path / name, "ranked": ranked, "no_topic": ["NONE"]}
    report = evaluate_quickly(truth=first, predictions=models, population="truth")
    assert doubts(report) == [("asked_again", "several_answers")]
    assert "44 lists of topics for 40 articles" in told(report)
