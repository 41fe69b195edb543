"""Topics that come by name, in an order, made up, or as a mark for none."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics

from tagscore import InputError, evaluate
from tests.support import (
    DATA,
    QUICK,
    Tags,
    codes,
    doubts,
    evaluate_quickly,
    needs_data,
    pairs,
    save,
    write_config,
)

TOPICS = pl.DataFrame({"topic": ["15", "04", "11"], "name": ["sport", "U.S. economy", "Straße"]})
TRUTH = pairs("a 15", "b 04", "c 11")


def answers(*topics):
    return pl.DataFrame({"article_id": list("abc"), "topic": topics})


def test_a_name_matches_in_any_case_and_within_quotes():
    model = {"path": answers(' "SPORT". ', "“u.s.  Economy”", "STRASSE"), "match": "name"}
    assert evaluate_quickly(truth=TRUTH, predictions=model, topics=TOPICS).value("micro_f1") == 1


def test_a_name_that_fits_two_topics_is_refused_only_where_it_is_used():
    topics = TOPICS.vstack(pl.DataFrame({"topic": "99", "name": "Sport"}))
    settings = {"truth": TRUTH, "topics": topics}
    evaluate_quickly(
        **settings, predictions={"path": answers("15", "04", "straße"), "match": "name"}
    )
    model = {"path": answers("sport", "04", "11"), "match": "name"}
    with pytest.raises(InputError, match='"sport" fits several topics: 15, 99'):
        evaluate_quickly(**settings, predictions=model)
    assert (
        evaluate_quickly(**settings, predictions=model, aliases={"sport": "15"}).value("micro_f1")
        == 1
    )


@needs_data
def test_iptcs_names_need_one_key():
    topics = pl.read_csv(DATA / "iptc_media_topics.csv", infer_schema=False)
    rows = topics.unique("name", keep="none").with_row_index("article_id")
    model = {
        "path": rows.select("article_id", topic=pl.col("name").str.to_titlecase()),
        "match": "name",
    }
    report = evaluate_quickly(truth=rows["article_id", "topic"], predictions=model, topics=topics)
    assert report.value("micro_f1") == 1


@pytest.mark.parametrize("rule", ["ignore", "invented"])
def test_names_that_nobody_matched_are_a_doubt(rule):
    model = answers("Sport", "04", "11")
    report = evaluate_quickly(truth=TRUTH, predictions=model, topics=TOPICS, unknown_topics=rule)
    assert doubts(report) == [("model", "few_shared_topics")]
    assert '"Sport" does "15"' in codes(report)["few_shared_topics"]


def test_other_topics_are_a_doubt_unless_the_model_knows_truths_too():
    many = pl.concat([TRUTH, *(answers(*[f"t{number}"] * 3) for number in range(20))])
    models = {"numbered": answers("LABEL_0", "LABEL_1", "LABEL_2"), "wider": many}
    report = evaluate_quickly(
        truth=TRUTH, predictions=models, topics=TOPICS, unknown_topics="ignore"
    )
    assert doubts(report) == [("numbered", "few_shared_topics")]


def test_made_up_topics_count_as_columns_that_are_never_true_but_not_in_averages(set_sizes):
    set_sizes(group_rows=100, per_score_file=10**12)  # so that files of scores are joined
    tags = Tags.random(0, articles=200, topics=8)
    tags.truth[:, 5:] = False
    settings = {"topics": tags.topics[:5], "unknown_topics": "invented", "slices": ["desk"]}
    report = evaluate(**tags.tables, **settings, costs={"invented": 2})
    true, scores = tags.truth, np.nan_to_num(tags.scores, nan=-1)
    given = scores >= 0.5
    is_cell = np.hstack([np.ones((200, 5), bool), scores[:, 5:] >= 0])
    best = [row.argmax() if row.max() >= 0 else -1 for row in scores]
    expected = {
        "micro_f1": metrics.f1_score(true, given, average="micro"),
        "subset_accuracy": metrics.accuracy_score(true, given),
        "macro_f1": metrics.f1_score(true[:, :5], given[:, :5], average="macro"),
        "macro_seen_precision": metrics.precision_score(true[:, :5], given[:, :5], average="macro"),
        "macro_roc_auc": metrics.roc_auc_score(true[:, :5], scores[:, :5]),
        "micro_roc_auc": metrics.roc_auc_score(true[is_cell], scores[is_cell]),
        "hamming_loss": (true != given).sum() / (200 * 5),
        "cost_per_article": (2 * (given & ~true).sum() + (true & ~given).sum()) / 200,
        "precision_at_1": true[np.arange(200), best].mean(),
    }
    assert {name: report.value(name) for name in expected} == pytest.approx(expected)
    assert (
        set(report.topic_metrics["topic"])
        == set(report.topic_traits["topic"])
        == set(tags.topics[:5])
    )
    assert "count as invented" in codes(report)["made_up_topics"]


def test_truth_makes_no_topics_up():
    with pytest.raises(InputError, match="topics in truth that `topics` does not list: z"):
        evaluate_quickly(
            truth=pairs("a z"), predictions=TRUTH, topics=TOPICS, unknown_topics="invented"
        )


def test_an_order_gives_the_metrics_of_an_order_and_no_others():
    tags = Tags.random(0)
    scored = tags.tables["predictions"].with_columns(
        score=pl.col("score") + pl.int_range(pl.len()) / 1e6
    )
    in_order = scored.sort("score", descending=True).drop("date")
    places = in_order.select(
        "article_id", "topic", place=pl.col("topic").cum_count().over("article_id")
    )
    models = {
        "scored": {"path": scored, "threshold": -1},
        "lists": {"path": in_order.group_by("article_id").agg("topic"), "ranked": True},
        "places": {"path": places.reverse(), "rank": "place"},
    }
    models = {name: spec | {"top_k": 2} for name, spec in models.items()}
    report = evaluate(**tags.tables | {"predictions": models})
    values = report.metrics.pivot("model", index="metric", values="value")
    for model in ("lists", "places"):
        own = values.drop_nulls(model)
        assert {"lrap", "ndcg_at_3", "micro_f1"} <= set(own["metric"])
        assert_frame_equal(own.select(value=model), own.select(value="scored"))
        assert not own["metric"].str.contains("auc|average_precision|brier").any()
        assert report.examples.filter(model=model)["score"].is_null().all()
    assert set(report.thresholds["model"]) == {"scored"}


def test_a_mark_for_none_is_a_doubt_until_the_config_names_it(tmp_path):
    save({"t.csv": "article_id,topic\na,x\nb,NULL\nc,\\N\n"}, tmp_path)
    config = write_config(tmp_path, truth="t.csv", predictions="t.csv", report=False, **QUICK)
    assert doubts(evaluate(config)) == [(None, "null_as_topic"), ("model", "null_as_topic")]
    config.write_text(config.read_text().replace("t.csv", "{path: t.csv, no_topic: [NULL]}"))
    assert evaluate(config).runs.select("articles", "topics").row() == (3, 1)


@pytest.mark.parametrize(
    ("truth", "model", "is_found"),
    [
        (["0389"], ["389"], True),
        (["0389", "389"], ["389"], False),
        (["sport"], ["sport."], True),
    ],
)
def test_near_duplicates_by_zeros_and_full_stops(truth, model, is_found):
    report = evaluate_quickly(truth=[set(truth)], predictions=[set(model)])
    assert ("near_duplicate_topics" in codes(report)) == is_found


def test_aliases_come_from_a_table(tmp_path):
    save({"aliases.csv": "old,new\nLABEL_0,15\n", "twice.csv": "old,new\na,b\na,c\n"}, tmp_path)
    inputs = {"truth": TRUTH, "predictions": answers("LABEL_0", "04", "11")}
    config = write_config(tmp_path, aliases="aliases.csv", report=False, **QUICK)
    assert evaluate(config, **inputs).value("micro_f1") == 1
    with pytest.raises(InputError, match='"a" needs exactly one new one'):
        evaluate(config, **inputs, aliases=tmp_path / "twice.csv")


def test_infinite_thresholds_are_what_they_say_and_recount(tmp_path):
    for threshold, recall in (("inf", 0), ("-inf", 1)):
        for topic in ("", "x"):
            save({"th.csv": f"topic,threshold\n{topic},{threshold}\n"}, tmp_path)
            model = {"path": pairs("a x 0.1"), "thresholds": tmp_path / "th.csv"}
            report = evaluate(
                truth=pairs("a x"), predictions=model, output=tmp_path / "out", traits=False
            )
            assert report.value("micro_recall") == recall


def test_a_flag_that_both_wide_tables_select_by_is_a_doubt():
    table = pl.DataFrame({"article_id": [1, 2], "x": [1, 0], "is_test": 1})
    wide = {"path": table, "layout": "wide", "where": {"is_test": 1}}
    assert (None, "condition_as_topic") in doubts(evaluate_quickly(truth=wide, predictions=wide))


def test_where_on_a_wide_column_keeps_a_topic_and_doubts_a_flag():
    table = pl.DataFrame({"article_id": [1, 2, 3], "x": [1, -1, 0], "y": [0, -1, 1], "checked": 1})
    truth = {"path": table, "layout": "wide", "where": {"x": [0, 1], "checked": 1}}
    settings = {"predictions": pairs("1 x", "3 x", "3 y"), "population": "truth"}
    assert doubts(evaluate_quickly(truth=truth, **settings)) == [(None, "condition_as_topic")]
    assert (
        evaluate_quickly(truth=truth | {"ignore": ["checked"]}, **settings).value("micro_f1") == 0.8
    )


def test_a_model_without_rows_gets_no_advice_on_thresholds():
    found = codes(evaluate_quickly(truth=TRUTH, predictions=TRUTH.clear()))
    assert "has no rows" in found["no_rows"] and "threshold" not in found["under_tagging"]
