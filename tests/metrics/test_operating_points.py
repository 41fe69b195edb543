import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from tagscore import InputError
from tagscore.metrics.operating_points import operating_points
from tests.support import Tags, codes, evaluate_quickly, pairs

GRID = np.arange(1, 100) / 100


@pytest.fixture(scope="module")
def tags():
    tags = Tags.random(0, articles=1500)
    tags.scores = (tags.scores + np.random.default_rng(0).normal(0, 0.1, (1500, 6))).clip(0, 1)
    return tags


@pytest.fixture(scope="module")
def points(tags):
    """With weights that are all alike, and so must change nothing."""
    return evaluate_quickly(**tags.weighted([0.1] * 1500), ranking=True).operating_points


def test_they_are_the_lowest_thresholds_whose_precision_or_its_bound_reaches_the_target(
    tags, points
):
    assert points.height == 3 * (len(tags.topics) + 1)
    assert 0 < points["safe_threshold"].count() < points["threshold"].count() < points.height
    for row in points.filter(min_precision=0.9).to_dicts():
        columns = slice(None) if row["topic"] is None else [tags.topics.index(row["topic"])]
        true, found = tags.truth[:, columns], {}
        for threshold in GRID[::-1]:
            chosen = tags.scores[:, columns] >= threshold
            right, given = int((true & chosen).sum()), int(chosen.sum())
            if given and right / given >= 0.9:
                recall = right / true.sum()
                found |= {"threshold": threshold, "precision": right / given, "recall": recall}
                test = binomtest(right, given, alternative="greater")
                if test.proportion_ci(method="wilson").low >= 0.9:
                    found |= {"safe_threshold": threshold, "safe_recall": recall}
        names = ["threshold", "precision", "recall", "safe_threshold", "safe_recall"]
        assert [row[name] for name in names] == pytest.approx([found.get(name) for name in names])


def test_the_safe_threshold_keeps_its_promise_and_the_plain_one_does_not():
    """Scores are chances, and evenly spread. So precision at a threshold t is (1 + t) / 2."""
    random, samples = np.random.default_rng(0), 1000
    cells = random.poisson(20, (samples, len(GRID)))
    true = random.binomial(cells, GRID + 0.005)
    tp, fp = (each[:, ::-1].cumsum(1)[:, ::-1].ravel() * 1.0 for each in (true, cells - true))
    curves = pl.LazyFrame(
        {"topic": np.arange(samples).repeat(len(GRID)), "threshold": np.tile(GRID, samples)}
        | {"estimated_tp": tp, "estimated_fp": fp, "squared_tp": tp, "squared_fp": fp}
    )
    found = operating_points(curves.with_columns(estimated_fn=0.0), [0.802, 0.902], 1).collect()
    is_kept = (pl.col("threshold", "safe_threshold") + 1) / 2 >= pl.col("min_precision")
    for _, plain, safe in found.group_by("min_precision").agg(is_kept.mean()).rows():
        assert plain < 0.7 and safe >= 0.93


def test_a_model_that_takes_them_predicts_only_the_safe_topics(tags, points):
    safe = points.filter(min_precision=0.9).drop_nulls(["topic", "safe_threshold"])
    model = {"path": tags.tables["predictions"], "thresholds": points, "min_precision": 0.9}
    report = evaluate_quickly(**tags.tables | {"predictions": model}, ranking=True)
    predicted = report.topic_metrics.drop_nulls("precision")
    assert predicted["topic"].to_list() == safe["topic"].to_list()
    assert predicted["recall"].to_list() == pytest.approx(safe["safe_recall"].to_list())
    assert list(codes(report)) == ["no_safe_threshold"]
    assert f"never predicts {6 - safe.height} of 6 topics" in codes(report)["no_safe_threshold"]


def test_light_articles_alone_promise_nothing_about_heavy_ones():
    """The 200 right tags are of half of the weight, and the other half has 4 articles."""
    scores = [[{"label": "a", "score": 0.9}]] * 200 + [[{"label": "a", "score": 0.001}]] * 4
    weights = [1] * 200 + [50] * 4
    report = evaluate_quickly(
        truth=[{"a"}] * 204, predictions=scores, sample_weight=weights, ranking=True
    )
    assert report.operating_points.select("threshold", "safe_threshold").unique().rows() == [
        (0.01, None)
    ]


def test_a_promise_passes_to_no_other_model_and_no_merged_topic(points):
    model = {"path": pairs("1 t00 1", "1 t01 1"), "thresholds": points, "min_precision": 0.9}
    report = evaluate_quickly(
        truth=pairs("1 t00"), predictions=model, aliases={"t05": "t00"}, ranking=True
    )
    assert report.topic_metrics.select("topic", "tp", "fp").rows() == [("t00", 0, 0), ("t01", 0, 1)]
    with pytest.raises(InputError, match='thresholds for model, but none for "other"'):
        evaluate_quickly(truth=pairs("1 t00"), predictions={"other": model}, ranking=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "has operating points, for 0.8, 0.9, 0.95. Choose one with .*min_precision"),
        ({"min_precision": 0.99}, "is 0.99, but thresholds has operating points for 0.8, 0.9"),
        ({"min_precision": 0.9, "threshold": 0.5}, "Remove `threshold`"),
        ({"min_precision": 0.9, "thresholds": None}, "min_precision needs `thresholds`"),
        ({"min_precision": 90}, "should be less than or equal to 1"),
    ],
)
def test_a_choice_that_would_break_the_promise_is_refused(settings, message, points):
    model = {"path": pairs("1 a 0.9"), "thresholds": points} | settings
    with pytest.raises(InputError, match=message):
        evaluate_quickly(truth=pairs("1 a"), predictions=model, ranking=True)
