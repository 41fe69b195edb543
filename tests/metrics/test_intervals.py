import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import tagscore
from tagscore.configs.load import load_config
from tagscore.metrics import scorecard
from tagscore.metrics.metric import GROUP
from tagscore.metrics.sets import METRICS
from tests.support import Tags, pairs

TOPICS, COUNTS = 8, ["tp", "fp", "fn"]


def measure(articles):
    """Metrics and comparisons for each sample, from its articles' shapes under two models."""
    config = load_config(truth="-", predictions={"reference": "-", "new": "-"})
    scoring = scorecard.Scoring(config, TOPICS)
    metrics = [metric for metric in METRICS if metric.formula.influence is not None]
    paired = articles.group_by(pl.all()).len("articles")
    paired = paired.with_columns(model=pl.lit("new"), slice=pl.lit("sample"))
    old = paired.with_columns(
        model=pl.lit("reference"), **{name: f"reference_{name}" for name in COUNTS}
    )
    shapes = pl.concat([paired, old]).group_by(*GROUP, *COUNTS).agg(pl.sum("articles"))
    states = {"shapes": scorecard.StateSums(shapes.lazy(), without_predictions={})}
    scores = scorecard.score(
        states, shapes.group_by(GROUP).agg(pl.sum("articles")), metrics, scoring
    )
    return scores.filter(model="new"), scorecard.compare(scores, paired.lazy(), metrics, scoring)


def test_intervals_cover_the_true_value_in_93_to_97_percent_of_samples():
    random, shape = np.random.default_rng(0), (50_000, TOPICS)
    truth = random.random(shape) < np.linspace(0.5, 0.05, TOPICS)
    hardness = random.random((shape[0], 1))  # so that an article's errors go together
    old = truth ^ (random.random(shape) < 0.25 * hardness)
    new = np.where(random.random(shape) < 0.3, truth ^ (random.random(shape) < 0.08), old)
    population = pl.DataFrame(
        {
            prefix + name: cells.sum(1)
            for prefix, p in (("", new), ("reference_", old))
            for name, cells in zip(COUNTS, (truth & p, ~truth & p, truth & ~p), strict=True)
        }
    )
    samples, size = 2000, 400
    drawn = population[random.integers(shape[0], size=samples * size)]
    drawn = drawn.with_columns(slice_value=(pl.int_range(pl.len()) // size).cast(pl.String))
    whole = measure(population.with_columns(slice_value=pl.lit("all")))
    for exact, sampled, column in zip(whole, measure(drawn), ("value", "difference"), strict=True):
        rows = sampled.join(exact.select("metric", exact=column), on="metric")
        if column == "difference":  # on these the models differ never or too seldom
            rows = rows.filter(~pl.col("metric").is_in(["true_cardinality", "tagged_share"]))
        covered = pl.col("exact").is_between("lower", "upper").fill_null(False)
        for metric, share in rows.group_by("metric").agg(covered.mean()).rows():
            assert 0.93 <= share <= 0.97, (metric, column)
        assert rows["metric"].n_unique() > 15


def test_topic_bounds_are_wilsons():
    topic = tagscore.evaluate(**Tags.random(0).tables).topic_metrics.row(0, named=True)
    for name, errors in (("precision", "fp"), ("recall", "fn")):
        test = binomtest(topic["tp"], topic["tp"] + topic[errors])
        bounds = topic[f"{name}_lower"], topic[f"{name}_upper"]
        assert bounds == pytest.approx(tuple(test.proportion_ci(method="wilson")))


def test_few_articles_get_no_interval():
    metrics = tagscore.evaluate(**Tags.random(0, articles=29).tables).metrics
    assert metrics["lower"].is_null().all()


@pytest.mark.parametrize(("differing", "has_interval"), [(0, False), (3, False), (20, True)])
def test_a_difference_on_few_articles_gets_no_interval(differing, has_interval):
    truth = pairs(*(f"{number} a" for number in range(200)))
    models = {"old": truth[:150], "new": truth[: 150 + differing]}
    rows = tagscore.evaluate(truth=truth, predictions=models).comparisons
    assert (rows.filter(metric="micro_f1")["lower"].item() is not None) == has_interval


def test_rounding_noise_around_zero_is_no_interval():
    report = tagscore.evaluate(truth=[{"a"}] * 30, predictions=[{"a", "b", "c"}, set()] * 15)
    assert report.metrics.filter(metric="micro_mcc").select("value", "lower").row(0) == (0, None)
