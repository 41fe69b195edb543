"""The tests for shifts, on drawn counts. benchmarks/shifts.py studies them on whole newsrooms."""

from dataclasses import fields

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from tagscore.metrics import shifts
from tagscore.metrics.shifts import Scopes


def scopes(is_sliced=False, **counts):
    """Of one topic, in 1,000 articles a day. Counts that are not given are 0."""
    counts = {name: np.atleast_2d(each).astype(float) for name, each in counts.items()}
    ones = np.ones_like(next(iter(counts.values())))
    given = {field.name: 0 * ones for field in fields(Scopes)}
    given |= dict.fromkeys(["watched", "judged", "weight"], 1000 * ones)
    given |= {"overall_rate": ones} | counts
    flags = {"is_sliced": np.full(len(ones), is_sliced), "has_topic": np.full(len(ones), True)}
    return Scopes(**given | flags)


def days(usual, today):
    return [*np.resize(usual, 28), today]


def test_on_a_steady_baseline_strength_is_that_of_the_g_test():
    change = shifts.recall(scopes(tp=days(80, 50), fn=days(20, 50)))
    table = [[50, 50], [28 * 80, 28 * 20]]
    g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert (change.value[0], change.usual[0]) == (0.5, 0.8)
    assert change.strength[0] == pytest.approx(g**0.5)


@pytest.mark.parametrize(
    ("tp", "fn"), [(days(50, 90), days(50, 10)), (days(80_000, 73_000), days(20_000, 27_000))]
)
def test_neither_a_rise_nor_a_topics_fall_by_under_a_tenth_is_a_shift(tp, fn):
    assert shifts.recall(scopes(tp=tp, fn=fn)).strength[0] == 0


def test_a_restless_baseline_weakens_a_fall_but_one_bad_day_in_it_hardly_does():
    def strength(usual):
        tp = np.array(days(usual, 40))
        return shifts.recall(scopes(tp=tp, fn=100 - tp)).strength[0]

    steady = strength(75)
    assert strength([60, 90]) < steady / 3
    assert strength([0] + [78] * 27) > 0.9 * steady


def test_a_flood_in_the_baseline_does_not_hide_the_next():
    fp = days([500] + [1, 3, 2] * 9, 500)
    flooded = scopes(tp=days(8, 8), fp=fp, tags=np.add(fp, 8))
    assert shifts.precision(flooded).strength[0] > 10
    assert shifts.tagging(flooded).strength[0] > 10


def test_precision_that_falls_because_a_topic_left_the_news_is_no_shift():
    change = shifts.precision(
        scopes(tp=[days(90, 2), days(90, 90)], fp=[days(10, 10), days(10, 90)])
    )
    assert change.strength[0] == 0
    assert change.strength[1] > 5


def test_a_burst_of_news_in_all_slice_values_alike_is_no_shift():
    rates = [days(0.05, 0.2), days(0.05, 0.05)]
    change = shifts.tagging(scopes(is_sliced=True, tags=[days(50, 200)] * 2, overall_rate=rates))
    assert change.strength[0] == 0
    assert change.strength[1] > 5


def test_chance_alone_rarely_raises_an_alarm():
    random, nights, a_night = np.random.default_rng(0), 300, 100
    true = random.poisson(random.uniform(3, 100, (nights * a_night, 1)), (nights * a_night, 29))
    tp = random.binomial(true, 0.8)
    strengths = shifts.recall(scopes(tp=tp, fn=true - tp)).strength.reshape(nights, a_night)
    assert (strengths.max(1) >= shifts.least_strength(a_night)).mean() <= 0.02
