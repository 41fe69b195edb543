"""What counts as an article, a topic and a prediction, on cases small enough to work by hand."""

import polars as pl
import pytest

from tagscore import InputError
from tests.support import codes, evaluate_quickly, pairs


def counts(report):
    rows = report.topic_metrics.filter(slice="all").select("topic", "tp", "fp", "fn").rows()
    return {topic: tuple(rest) for topic, *rest in rows}


def test_articles_without_topics_count_among_others():
    truth, predicted = pairs("1", "2 b", "2 a", "3", "4 a"), pairs("1 a", "2 a", "2", "3", "4")
    report = evaluate_quickly(truth=truth, predictions=predicted)
    assert counts(report) == {"a": (1, 1, 1), "b": (0, 0, 1)}
    assert report.value("subset_accuracy") == 1 / 4


@pytest.mark.parametrize(
    ("settings", "articles", "topics", "code"),
    [
        ({}, 3, 3, "unlabelled_articles"),
        ({"population": "truth"}, 2, 2, "rows_left_out"),
        ({"articles": pl.DataFrame({"article_id": [1, 8, 9, 10]})}, 4, 1, "rows_left_out"),
    ],
)
def test_the_population_decides_n_and_l(settings, articles, topics, code):
    predicted = pairs("1 a 0.9", "3 c 0.1")
    report = evaluate_quickly(truth=pairs("1 a", "2 b"), predictions=predicted, **settings)
    assert report.runs.select("articles", "topics").row(0) == (articles, topics)
    assert code in codes(report)


def test_a_repeated_pair_counts_once_with_its_highest_score():
    predicted = pairs("1 a 0.1", "1 old 0.9", "1 a 0.2")
    report = evaluate_quickly(
        truth=pairs("1 a", "1 a"), predictions=predicted, aliases={"old": "a"}
    )
    assert counts(report) == {"a": (1, 0, 0)}
    assert "duplicate_pairs" in codes(report)


def test_a_threshold_is_compared_in_the_files_own_type():
    predicted = pairs("1 a 0.7").cast({"score": pl.Float32})
    report = evaluate_quickly(
        truth=pairs("1 a"), predictions={"path": predicted, "threshold": 0.7}, ranking=True
    )
    assert counts(report) == {"a": (1, 0, 0)}
    assert report.threshold_curve.filter(topic="a", threshold=0.7)["tp"].item() == 1


def test_top_k_keeps_the_best_that_pass_and_breaks_ties_by_topic():
    model = {
        "path": pairs("1 d 0.9", "1 c 0.6", "1 b 0.6", "1 a 0.7", "2 a 0.4"),
        "top_k": 2,
        "thresholds": pl.DataFrame({"topic": ["d"], "threshold": [0.95]}),
    }
    report = evaluate_quickly(truth=pairs("1 b", "1 c"), predictions=model)
    assert counts(report) == {"a": (0, 1, 0), "b": (1, 0, 0), "c": (0, 0, 1), "d": (0, 0, 0)}


def test_a_topic_outside_the_vocabulary_is_refused_or_ignored():
    tables = {"truth": pairs("1 a"), "predictions": pairs("1 a", "1 z"), "topics": ["a", "b"]}
    with pytest.raises(InputError, match="does not list: z"):
        evaluate_quickly(**tables)
    assert counts(evaluate_quickly(**tables, unknown_topics="ignore")) == {
        "a": (1, 0, 0),
        "b": (0, 0, 0),
    }
