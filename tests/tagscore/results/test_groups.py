import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from tests.support import Tags, evaluate_quickly, pairs


def test_each_group_equals_scikit_learn_on_its_columns():
    tags, weights = Tags.random(0, articles=200, topics=8), np.arange(200) % 3 + 0.5
    rows = [
        *(("t00", None, "east"), ("t01", None, "east"), ("t02", "t00", "west")),
        *(("t03", "t02", None), ("t03", "t01", "west"), ("t04", "t03", None)),
        *(("t05", "t00", "east"), ("t05", "t00", "west"), ("t06", None, ""), ("t07", "t01", None)),
    ]
    topics = pl.DataFrame(rows, ["topic", "parent", "owner"], orient="row")
    report = evaluate_quickly(
        **tags.weighted(weights), topics={"path": topics, "groups": ["owner"]}
    )

    commonest = np.argsort(-(weights @ tags.truth)).tolist()  # the last topic is never true
    groups = {
        "frequency": {"head": commonest[:3], "torso": commonest[3:5], "tail": commonest[5:7]},
        "branch": {"t00": [0, 2, 3, 4, 5], "t01": [1, 3, 4, 7], "t06": [6]},
        "level": {"1": [0, 1, 6], "2": [2, 3, 5, 7], "3": [4]},
        "owner": {"east": [0, 1, 5], "west": [2, 3, 5], "(none)": [4, 6, 7]},
    }
    assert report.group_metrics.height == 12
    for row in report.group_metrics.to_dicts():
        labels = groups[row["grouped_by"]][row["topic_group"]]
        sides, options = (tags.truth, tags.scores >= 0.5), {"sample_weight": weights}
        micro = precision_recall_fscore_support(*sides, labels=labels, average="micro", **options)
        macro = f1_score(*sides, labels=labels, average="macro", **options)
        expected = [len(labels), tags.truth[:, labels].sum(), *micro[:3], macro]
        assert list(row.values())[6:12] == pytest.approx(expected)


def test_an_ancestor_that_is_reached_twice_counts_once():
    """Truth grows to {esports, sport, tech, news}, and the prediction to {sport, news}."""
    links = {"topic": ["esports", "esports", "sport", "tech", "news"]}
    links["parent"] = ["sport", "tech", "news", "news", None]
    topics = pl.DataFrame(links).with_columns(name=pl.col("topic").str.to_titlecase(), level=7)
    report = evaluate_quickly(
        truth=pairs("1 esports"),
        predictions=pairs("1 sport"),
        topics={"path": topics, "groups": ["level"]},
    )
    assert report.value("hierarchical_recall") == 0.5
    groups = report.group_metrics.select("grouped_by", "topic_group", "group_name", "topics")
    assert groups.rows() == [
        *(("frequency", "head", None, 1), ("branch", "news", "News", 4), ("level", "7", None, 4))
    ]
