"""What a comparison may claim."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, hamming_loss

from tagscore.metrics.intervals import Z, with_beyond_noise
from tests.stories import PROMOTION, TOPICS, Stories, overall
from tests.support import evaluate_quickly, pairs, told


def beyond_noise(*z):
    """For the values of one slice, whose differences are that many standard errors."""
    rows = pl.DataFrame({"difference": pl.Series(z, dtype=pl.Float64)}).with_columns(
        **{name: pl.lit(name) for name in ("model", "slice", "metric")},
        lower=pl.col("difference") - Z,
        upper=pl.col("difference") + Z,
        doubt=None,
    )
    return with_beyond_noise(rows)["beyond_noise"].to_list()


def test_beyond_noise_follows_holm():
    """For 1, 2 and 3 values the limits are 1.960, 2.241 and 2.394."""
    assert beyond_noise(1.97) == [True]
    assert beyond_noise(1.97, -2.25, 2.40) == [True, True, True]
    assert beyond_noise(2.2, -2.23, 2.40) == [False, False, True]
    assert beyond_noise(2.3, 2.3, 2.39) == [False, False, False]
    assert beyond_noise(2.0, None, None) == [True, False, False]


def test_chance_among_many_sources_makes_no_weak_one():
    stories = Stories(12_000)
    stories.articles = stories.articles.with_columns(source=pl.col("story") % 200)
    report = stories.compare(stories.tagger(0.7), stories.tagger(0.72), slices=["source"])
    assert report.comparisons.filter(pl.col("upper") < 0, metric="micro_f1").height > 0
    assert "Consider replacing live by candidate" in told(report)
    assert "is worse" not in told(report)


@pytest.mark.parametrize(("articles", "is_certain"), [(5000, True), (20, False)])
def test_a_difference_on_every_article_is_certain(articles, is_certain):
    truth = [{"a"}] * articles
    models = {"live": [{"b"}] * articles, "candidate": truth}
    report = evaluate_quickly(truth=truth, predictions=models, gates=[PROMOTION])
    assert overall(report)["beyond_noise"] == report.passed == is_certain


def test_it_is_a_trade_only_if_both_sides_are_beyond_noise():
    stories = Stories()
    live = stories.tagger(0.6)
    assert "It is a trade" in told(stories.compare(live, stories.tagger(0.8, false_rate=0.15)))
    report = stories.compare(live, stories.tagger(0.8, false_rate=0.075))
    precision = overall(report, "micro_precision")
    assert precision["difference"] < 0 < precision["upper"]
    assert "trade" not in told(report)


def test_a_small_samples_precision_and_recall_have_their_intervals():
    stories = Stories(60)
    report = evaluate_quickly(truth=stories.truth, predictions=stories.tagger(0.7))
    for metric in ("micro_precision", "micro_recall"):
        lower, upper = report.metrics.filter(metric=metric).select("lower", "upper").row()
        assert f"(95% interval {lower:.1%} to {upper:.1%})" in told(report)


def test_a_check_that_judged_nothing_has_not_passed():
    gates = [{"metric": "micro_f1", "min": 0}, {"metric": "micro_f1", "max_drop": 0}]
    report = evaluate_quickly(truth=pairs("1 a"), predictions=pairs("1 a"), gates=gates)
    assert "1 of 2 gates passed, and 1 could not be judged in full." in told(report)


def test_made_up_topics_lower_only_their_own_models_macro_average():
    stories = Stories(200)
    honest = stories.tagger(0.7)
    made_up = pairs(*(f"{number} new{number}" for number in range(30))).cast(honest.schema)
    report = stories.compare(honest, pl.concat([honest, made_up]))

    true, given = np.zeros((2, 200, 40), int)
    true[:, :10] = stories.is_true
    given[honest["article_id"], honest["topic"].cast(pl.Enum(TOPICS)).to_physical()] = 1
    own = f1_score(true[:, :10], given[:, :10], average="macro")
    assert report.value("macro_f1", "live") == pytest.approx(own)
    assert report.value("macro_f1", "candidate") == pytest.approx(own * 10 / 40)
    assert report.value("hamming_loss", "live") == pytest.approx(hamming_loss(true, given))
