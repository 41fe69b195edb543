"""Truth that is partial, one-sided, or given by several raters."""

import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagscore import InputError, evaluate
from tests.support import FIRST_DAY, codes, doubts, evaluate_quickly, pairs, save, told

ACCEPT = {"positive_if": {"answer": "accept"}}
MASKED = ACCEPT | {"unlisted": "unknown"}


def answers(*rows):
    """From "article topic answer", and perhaps a rater."""
    cells = [[None if cell == "-" else cell for cell in row.split()] for row in rows]
    names = ["article_id", "topic", "answer", "annotator"][: len(cells[0])]
    return pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")


def confirmed(count=100, accepted=80):
    """Editors saw live's tags. The rival also gives "y" to the last 40 articles."""
    truth = answers(*(f"a{i} x {'accept' if i < accepted else 'reject'}" for i in range(count)))
    live = pairs(*(f"a{i} x" for i in range(count)))
    rival = pl.concat([live, pairs(*(f"a{i} y" for i in range(count - 40, count)))])
    return truth, {"live": live, "rival": rival}


def test_truth_that_only_confirms_or_rejects_gives_no_verdict():
    truth, models = confirmed()
    report = evaluate_quickly(truth={"path": truth, **ACCEPT}, predictions=models)
    assert doubts(report) == [(None, "one_sided_truth")]
    assert "No verdict between rival and live" in told(report)


@pytest.mark.parametrize(
    ("count", "accepted", "added", "unlisted"),
    [(49, 40, 0, None), (100, 100, 0, None), (100, 80, 3, None), (100, 80, 0, "negative")],
)
def test_truth_is_not_one_sided_if_it_is_small_never_says_no_or_adds_tags(
    count, accepted, added, unlisted
):
    truth, models = confirmed(count, accepted)
    truth = pl.concat([truth, truth.head(added).with_columns(topic=pl.lit("z"))])
    report = evaluate_quickly(
        truth={"path": truth, "unlisted": unlisted, **ACCEPT}, predictions=models
    )
    assert "one_sided_truth" not in codes(report)


def test_under_a_mask_only_the_model_with_unverified_tags_is_in_doubt():
    truth, models = confirmed()
    gates = [{"metric": "micro_precision", "min": 0.5}]
    report = evaluate_quickly(truth={"path": truth, **MASKED}, predictions=models, gates=gates)
    assert doubts(report) == [("rival", "unverified_tags")]
    assert report.value("verified_share", "rival") == pytest.approx(100 / 140)
    assert report.gates["model", "passed"].rows() == [("live", True), ("rival", False)]
    assert "recall is of the tags that someone proposed" in told(report)


@pytest.mark.parametrize(("dropped", "is_doubt"), [(20, True), (200, False)])
def test_a_few_unverified_tags_are_a_doubt_if_they_can_reverse_a_comparison(dropped, is_doubt):
    truth, models = confirmed(1000, 800)
    live = models["live"].with_columns(score=1.0)
    rival = models["rival"][dropped:1030]  # it lacks some right tags, and has 30 that nobody saw
    report = evaluate_quickly(
        truth={"path": truth, **MASKED},
        predictions={"live": live, "rival": rival},
        unanswered="no_tags",
    )
    assert report.value("verified_share", "rival") > 0.95
    assert doubts(report) == [("rival", "unverified_tags")] * is_doubt


def test_where_truth_lists_nothing_no_metric_has_a_value_and_no_gate_passes():
    report = evaluate_quickly(
        truth={"path": answers("a1 x accept", "a1 y reject", "a2 x -"), **MASKED},
        predictions=pairs("a1 x", "a2 x"),
        articles=pl.DataFrame({"article_id": ["a1", "a2"], "desk": ["city", "sport"]}),
        slices=["desk"],
        accept_findings=["unverified_tags"],
        gates=[{"metric": "hamming_loss", "slice": "desk", "max": 0.1}],
    )
    unchecked = report.metrics.filter(slice_value="sport").drop_nulls("value")
    assert unchecked["metric", "value"].rows() == [("verified_share", 0)]
    assert report.gates["passed"].to_list() == [True, False]
    assert "truth lists no pair of these articles" in report.gates["message"][1]


def test_a_gate_on_a_ranking_says_why_a_mask_leaves_it_no_value():
    truth = {"path": answers("a1 x accept", "a1 y reject"), **MASKED}
    gates = [{"metric": "lrap", "min": 0.1}]
    report = evaluate(truth=truth, predictions=pairs("a1 x 0.9", "a1 y 0.1"), gates=gates)
    assert not report.passed
    assert "truth lists only some pairs" in report.gates["message"][0]


def test_no_threshold_is_advised_for_tags_that_nobody_verified():
    """Below 0.5 lie 200 tags that editors added, and 2,000 pairs that they never saw."""
    rows = [(f"a{i}", "x", 0.9, "accept") for i in range(400)]
    rows += [(f"a{i}", "y", 0.3, "accept" if i < 200 else None) for i in range(2200)]
    table = pl.DataFrame(rows, ["article_id", "topic", "score", "answer"], orient="row")
    report = evaluate(
        truth={"path": table.drop("score"), **MASKED}, predictions=table.drop("answer")
    )
    assert report.value("verified_share") == 1
    assert "better_threshold" not in codes(report)
    points = report.operating_points.filter(pl.col("topic").is_null(), min_precision=0.9)
    assert points["threshold", "safe_threshold"].row() == (0.31, 0.31)


def test_a_wide_table_and_a_matrix_leave_blanks_and_minus_one_unlisted(tmp_path):
    save({"truth.csv": "article_id,x,y\n0,1,\n1,0,-1\n2,0,1\n"}, tmp_path)
    scores = np.array([[0.9, 0.9], [0.9, 0.9], [0.1, 0.9]])
    matrix = {"path": np.array([[1, np.nan], [0, -1], [0, 1]]), "unlisted": "unknown"}
    wide = {"path": tmp_path / "truth.csv", "layout": "wide", "unlisted": "unknown"}
    for truth, predictions in ((matrix, scores), (wide, pairs("0 x", "0 y", "1 x", "1 y", "2 y"))):
        report = evaluate_quickly(truth=truth, predictions=predictions, topics=["x", "y"])
        assert report.topic_metrics["tp", "fp", "fn", "tn"].rows() == [(1, 1, 0, 1), (1, 0, 0, 0)]
        assert "blank_cells" not in codes(report)


def test_a_mask_over_truth_that_cannot_say_no_is_refused():
    with pytest.raises(InputError, match="no row of truth can say no"):
        evaluate_quickly(
            truth={"path": pairs("a1 x"), "unlisted": "unknown"}, predictions=pairs("a1 x")
        )


def test_an_answer_that_is_neither_yes_nor_no_is_a_doubt_which_its_line_settles():
    truth = {"path": answers("a1 x accept", "a1 y ignore", "a2 x reject"), **MASKED}
    report = evaluate_quickly(truth=truth, predictions=pairs("a1 x", "a2 x"))
    assert '`truth.where: {answer: ["accept", "reject"]}`' in codes(report)["unclear_answers"]
    truth |= {"where": {"answer": ["accept", "reject"]}}
    assert doubts(evaluate_quickly(truth=truth, predictions=pairs("a1 x", "a2 x"))) == []


@pytest.mark.parametrize("word", ["yes", "Accept"])
def test_another_word_for_yes_is_a_doubt(word):
    truth = {"path": answers("a1 x accept", f"a2 x {word}", "a3 x no"), **MASKED}
    report = evaluate_quickly(truth=truth, predictions=pairs("a1 x", "a2 x", "a3 x"))
    assert doubts(report) == [(None, "unclear_answers")]
    assert "If they say yes, set `truth.positive_if" in codes(report)["unclear_answers"]


def test_a_gate_or_comparison_goes_by_the_verified_share_of_its_own_tags():
    truth, models = confirmed(1000, 1000)
    truth = pl.concat([truth, answers("a0 rare accept")])
    tags = pl.concat([models["live"], pairs(*(f"a{i} rare" for i in range(10)))])
    desks = truth.select("article_id", desk=pl.col("article_id").str.len_chars() == 2)
    report = evaluate_quickly(
        truth={"path": truth, **MASKED},
        predictions={"live": tags, "same": tags},
        articles=desks,
        slices=["desk"],
        gates=[
            {"metric": "precision", "topic": "rare", "model": "live", "min": 0.9},
            {"metric": "micro_precision", "slice": "desk", "model": "live", "min": 0.9},
        ],
    )
    assert doubts(report) == []
    assert report.gates["slice_value", "passed"].rows() == [
        ("all", False),
        ("false", True),
        ("true", False),
    ]
    assert "truth says nothing of 90% of the tags that live gives" in report.gates["message"][0]
    assert set(report.comparisons.drop_nulls("doubt")["slice_value"]) == {"true"}


def test_truth_is_one_sided_also_if_editors_saw_other_proposals_or_where_hides_the_noes():
    truth, models = confirmed()
    shown = pl.concat([truth, answers(*(f"a{i} z reject" for i in range(10)))])
    for spec in ({"path": shown, **ACCEPT}, {"path": truth, "where": {"answer": "accept"}}):
        assert (None, "one_sided_truth") in doubts(evaluate_quickly(truth=spec, predictions=models))
    every_cell = pl.concat([truth, truth.with_columns(topic=pl.lit("z"), answer=pl.lit("reject"))])
    assert doubts(evaluate_quickly(truth={"path": every_cell, **ACCEPT}, predictions=models)) == []


def test_a_row_that_says_no_may_hold_anything():
    rows = pl.DataFrame(
        {"article_id": "a1", "topic": ["x:1", "Paris", "['y']", "z:high"], "kind": list("tppp")}
    )
    truth = {"path": rows, "positive_if": {"kind": "t"}, "score_separator": ":"}
    assert evaluate_quickly(truth=truth, predictions=pairs("a1 x")).value("micro_f1") == 1


def test_a_rater_who_has_not_answered_is_no_vote_and_one_who_cancelled_is_a_doubt():
    truth = {"path": answers("a1 x accept u1", "a1 x - u2"), "rater": "annotator", **ACCEPT}
    assert evaluate_quickly(truth=truth, predictions=pairs("a1 x")).value("micro_f1") == 1
    rows = pairs("a1 x", "a1").with_columns(
        who=pl.Series([1, 2]), was_cancelled=pl.Series([False, True])
    )
    report = evaluate_quickly(truth={"path": rows, "rater": "who"}, predictions=pairs("a1 x"))
    assert "that rater votes against every tag" in codes(report)["ignored_truth_column"]


def test_a_majority_of_people_who_each_added_other_tags_is_a_doubt():
    rows = pairs("a1 x", "a1 y", "a2 y", "a2 z").with_columns(editor=pl.Series(list("abab")))
    report = evaluate_quickly(truth={"path": rows, "rater": "editor"}, predictions=pairs("a1 x"))
    assert (None, "raters_disagree") in doubts(report)


def nights(fault):
    """Forty days on which editors confirm the model's tags, but for the last three."""
    random, rows = np.random.default_rng(0), []
    for day in range(40):
        for number in range(150):
            for topic in ("x", "y", "z"):
                if random.random() < 0.5 and not (fault and topic == "x" and day >= 38):
                    answer = "accept" if random.random() < 0.8 else "reject"
                    is_checked = fault or day < 37 or number < 20
                    rows.append((f"{day}-{number}", topic, answer if is_checked else None, day))
    table = pl.DataFrame(rows, ["article_id", "topic", "answer", "day"], orient="row")
    dated = table.select("article_id", date=pl.lit(FIRST_DAY) + pl.duration(days="day"))
    return evaluate_quickly(
        truth={"path": table.drop("day"), **MASKED},
        predictions=table.select("article_id", "topic"),
        articles=dated.unique(),
        dates={},
        as_of=FIRST_DAY + timedelta(39),
    )


def test_tags_that_wait_for_editors_are_no_shift():
    report = nights(fault=False)
    assert report.incidents.is_empty()
    tagged = report.timeline.filter(period="day", metric="tagged_share")["value"]
    assert tagged.min() == 1


def test_a_lost_topic_is_a_shift_though_confirmed_truth_loses_it_too():
    assert nights(fault=True).incidents["topic", "signal"].rows() == [("x", "tagging")]


RATED = {  # by article and rater
    "a1": {"u1": ["x"], "u2": ["x", "y"], "u3": []},
    "a2": {"u1": ["y", "z"], "u2": ["y"], "u3": ["y", "z"]},
    "a3": {"u1": ["x"]},
}


def rated_as(layout, folder):
    """The settings of truth in that layout, and the name of its column of raters."""
    rows = [
        {"article_id": article, "annotator": rater, "topic": topics}
        for article, by_rater in RATED.items()
        for rater, topics in by_rater.items()
    ]
    table = pl.DataFrame(rows)
    long = table.explode("topic", empty_as_null=True)
    tasks = table.group_by("article_id").agg(
        annotations=pl.struct(completed_by="annotator", result=pl.struct(choices="topic"))
    )
    nested = {"topic": "annotations.result.choices"}
    wide = table.select(pl.exclude("topic"), **{t: pl.col("topic").list.contains(t) for t in "xyz"})
    files, keys = {
        "pairs": ({"all.parquet": long}, {}),
        "lists": ({"all.jsonl": "\n".join(map(json.dumps, rows))}, {}),
        "folders": (
            {
                f"annotator={rater}/0.parquet": own.drop("annotator")
                for (rater,), own in long.group_by("annotator")
            },
            {},
        ),
        "tasks": ({"all.jsonl": tasks.write_ndjson()}, nested),
        "tasks in Parquet": ({"all.parquet": tasks}, nested),
        "wide": ({"all.csv": wide.write_csv()}, {"layout": "wide", "ignore": ["annotator"]}),
    }[layout]
    rater = "annotations.completed_by" if "tasks" in layout else "annotator"
    return {"path": save(files, folder), **keys}, rater


@pytest.mark.parametrize(
    "layout", ["pairs", "lists", "folders", "tasks", "tasks in Parquet", "wide"]
)
def test_several_raters_are_a_doubt_until_their_majority_decides(layout, tmp_path):
    (truth, rater), predictions = rated_as(layout, tmp_path), pairs("a1 x", "a2 y", "a3 x")
    united = evaluate_quickly(truth=truth, predictions=predictions)
    assert doubts(united) == [(None, "several_raters")]
    assert f"`truth.rater: {rater}`" in codes(united)["several_raters"]
    assert "duplicate_pairs" not in codes(united)

    report = evaluate_quickly(truth=truth | {"rater": rater}, predictions=predictions, traits=True)
    assert report.topic_metrics["topic", "support"].rows() == [("x", 2), ("y", 1), ("z", 1)]
    assert doubts(report) == []
    # The votes of three are 2, 1, 0 and 0, 3, 2. So n = 18, K = 8, and the discord is 3.
    assert report.traits.filter(trait="agreement")["value"].item() == pytest.approx(1 - 17 * 3 / 80)
    by_topic = report.topic_traits.filter(source="truth")["agreement"].to_list()
    assert by_topic == pytest.approx([1 - 5 / 8] * 3)
    assert "Their agreement is 0.36" in told(report)


def test_under_a_mask_those_who_judged_a_pair_decide_it_and_a_tie_is_unlisted():
    rows = answers(
        *("a1 x accept u1", "a1 y accept u2", "a1 y reject u3"),
        *("a2 x reject u1", "a2 x reject u2", "a2 x accept u3", "a2 y - -"),
    )
    truth = {"path": rows, "rater": "annotator", **MASKED}
    report = evaluate_quickly(truth=truth, predictions=pairs("a1 x", "a1 y", "a2 x"), traits=True)
    assert report.value("micro_precision") == 1 / 2
    assert report.value("verified_share") == 2 / 3
    # One of two and one of three said yes: n = 5, K = 2, and the discord is 2.
    assert report.traits.filter(trait="agreement")["value"].item() == pytest.approx(1 - 4 * 2 / 6)


def test_a_pair_that_is_accepted_and_rejected_is_a_doubt():
    truth = {"path": answers("a1 x accept", "a1 x reject"), **ACCEPT}
    assert doubts(evaluate_quickly(truth=truth, predictions=pairs("a1 x"))) == [
        (None, "several_raters")
    ]


def test_one_editor_for_each_article_is_no_finding_even_if_older_files_name_none(tmp_path):
    newer = pairs("a1 x", "a1 y", "a2 x").with_columns(editor=pl.Series([7, 7, 8]))
    save(
        {"old.parquet": pairs("a3 x"), "new.parquet": newer, "b.csv": "article_id,topic\na4,x"},
        tmp_path,
    )
    report = evaluate_quickly(truth=tmp_path, predictions=pairs("a1 x"))
    assert report.value("micro_recall") == 1 / 5
    assert "several_raters" not in codes(report)


def test_a_tag_without_its_rater_and_one_raters_unknown_topic_are_refused():
    settings = {"predictions": pairs("a1 x"), "topics": ["x"]}
    for row, words in {
        "a1 x accept -": '"annotator" is empty',
        "a1 typo accept u3": "typo",
    }.items():
        rows = answers("a1 x accept u1", "a1 x accept u2", row)
        with pytest.raises(InputError, match=words):
            evaluate_quickly(truth={"path": rows, "rater": "annotator", **ACCEPT}, **settings)


@pytest.mark.parametrize(
    ("answered", "others", "found"),
    [(25, None, [True]), (25, 0.0, [True]), (28, None, [False]), (25, 100.0, [])],
)
def test_drawn_articles_without_truth_are_a_doubt_from_a_tenth_on(answered, others, found):
    ids = [f"a{number}" for number in range(100)]
    articles = pl.DataFrame({"article_id": ids, "w": [100.0] * 30 + [others] * 70})
    tags = pairs(*(f"{article} x" for article in ids))
    report = evaluate_quickly(
        truth=tags.head(answered),
        predictions=tags,
        articles={"path": articles, "weight": "w"},
        population="truth",
    )
    assert report.findings.filter(code="audit_incomplete")["is_doubt"].to_list() == found
