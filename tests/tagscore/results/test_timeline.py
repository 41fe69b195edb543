from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from tests.support import FIRST_DAY, Tags, evaluate_quickly

DAYS = 40  # from Sunday, 1 March
TODAY, LAST_JUDGED, EMPTY_DAY = date(2026, 4, 9), date(2026, 4, 7), date(2026, 3, 20)
SHADOW_SINCE = date(2026, 4, 3)
TAGS = Tags.random(0, articles=60 * DAYS, days=DAYS)
TAGS.articles = TAGS.articles.with_columns(
    pl.col("date").replace(EMPTY_DAY, EMPTY_DAY + timedelta(days=1))
)
WEIGHTS = np.random.default_rng(1).choice([0.5, 1, 2], 60 * DAYS)
PREDICTED = TAGS.scores >= 0.5


@pytest.fixture(scope="module")
def report():
    tables = TAGS.weighted(WEIGHTS)
    rows = tables.pop("predictions")
    models = {"live": rows, "shadow": {"path": rows, "since": SHADOW_SINCE}}
    dates = {"truth_lag_days": 2, "recent": [1]}
    return evaluate_quickly(**tables, predictions=models, dates=dates, as_of=TODAY)


def expected(first, last):
    """Each metric's value and articles."""
    watched = TAGS.articles["date"].is_between(first, last).to_numpy()
    judged = TAGS.articles["date"].is_between(first, min(last, LAST_JUDGED)).to_numpy()
    pair, weights = (TAGS.truth[judged], PREDICTED[judged]), {"sample_weight": WEIGHTS[judged]}
    micro = metrics.precision_recall_fscore_support(*pair, average="micro", **weights)
    of_judged = {
        **dict(zip(["micro_precision", "micro_recall", "micro_f1"], micro, strict=False)),
        "subset_accuracy": metrics.accuracy_score(*pair, **weights),
        "hamming_loss": metrics.hamming_loss(*pair, **weights),
        "true_cardinality": np.average(TAGS.truth[judged].sum(1), weights=WEIGHTS[judged]),
    }
    of_watched = {
        "tagged_share": PREDICTED[watched].any(1).mean(),
        "predicted_cardinality": PREDICTED[watched].sum(1).mean(),
    }
    return {
        name: (pytest.approx(value), articles.sum())
        for values, articles in ((of_judged, judged), (of_watched, watched))
        for name, value in values.items()
    }


def found(report, model, period, first_day):
    rows = report.timeline.filter(model=model, period=period, first_day=first_day)
    return {name: tuple(rest) for name, *rest in rows.select("metric", "value", "articles").rows()}


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("day", FIRST_DAY, FIRST_DAY),
        ("week", date(2026, 2, 23), FIRST_DAY),
        ("week", date(2026, 3, 16), date(2026, 3, 22)),
        ("week", date(2026, 4, 6), TODAY),
        ("month", FIRST_DAY, date(2026, 3, 31)),
    ],
)
def test_a_period_equals_scikit_learn_on_its_articles(period, first, last, report):
    assert found(report, "live", period, first) == expected(first, last)


def test_a_model_has_only_the_articles_of_its_period(report):
    assert found(report, "shadow", "month", date(2026, 4, 1)) == expected(SHADOW_SINCE, TODAY)
    assert set(found(report, "shadow", "month", FIRST_DAY).values()) == {(None, 0)}


def test_a_day_without_articles_has_null_values(report):
    assert list(found(report, "live", "day", EMPTY_DAY).values()) == [(None, 0)] * 8


def test_a_day_that_waits_for_truth_has_what_needs_none(report):
    with_value = report.timeline.filter(model="live", first_day=TODAY).drop_nulls("value")
    assert set(with_value["metric"]) == {"tagged_share", "predicted_cardinality"}


def test_the_last_judged_day_has_the_interval_of_its_window(report):
    band, wanted = ["value", "lower", "upper"], {"model": "live", "metric": "micro_f1"}
    day = report.timeline.filter(**wanted, first_day=LAST_JUDGED).select(band).row(0)
    window = report.metrics.filter(**wanted, slice="recent").select(band).row(0)
    assert None not in day
    assert day == pytest.approx(window)


def test_days_and_weeks_are_bounded_and_months_are_not():
    tags = Tags.random(0, articles=800, days=800)
    report = evaluate_quickly(**tags.tables, dates={}, as_of=FIRST_DAY + timedelta(days=799))
    periods = report.timeline.group_by("period").agg(pl.col("first_day").n_unique())
    assert dict(periods.rows()) == {"day": 90, "week": 104, "month": 27}
