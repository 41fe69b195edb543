import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import tagscore
from tagscore.configs.load import load_config
from tagscore.metrics import scorecard
from tagscore.metrics.metric import GROUP
from tagscore.metrics.sets import METRICS
from tagscore.states.merge.totals import slice_sizes
from tests.support import Tags, evaluate_quickly, pairs

TOPICS, COUNTS = 8, ["tp", "fp", "fn"]


def measure(articles):
    """Metrics and comparisons for each sample, from its articles' shapes under two models."""
    config = load_config(truth="-", predictions={"reference": "-", "new": "-"})
    scoring = scorecard.Scoring(config, TOPICS)
    metrics = [metric for metric in METRICS if metric.formula.influence is not None]
    weight = pl.col("weight")
    paired = articles.group_by(pl.exclude("weight")).agg(
        articles=weight.sum(),
        estimated_articles=weight.sum(),
        squared_articles=(weight**2).sum(),
        fourth_articles=(weight**4).sum(),
    )
    paired = paired.with_columns(model=pl.lit("new"), slice=pl.lit("sample"), listed=0)
    old = paired.with_columns(
        model=pl.lit("reference"), **{name: f"reference_{name}" for name in COUNTS}
    )
    sums = pl.selectors.ends_with("articles").sum()
    shapes = pl.concat([paired, old]).group_by(*GROUP, *COUNTS, "listed").agg(sums)
    states = {"shapes": scorecard.StateSums(shapes.lazy(), without_predictions={})}
    scores = scorecard.score(
        states, slice_sizes([shapes.lazy().cast({"articles": int})]), metrics, scoring
    )
    pairs = scorecard.beside(scores, "new", "reference")
    return scores.filter(model="new"), scorecard.compare(pairs, paired.lazy(), metrics, scoring)


@pytest.mark.parametrize("is_stratified", [False, True])
def test_intervals_cover_the_true_value_in_93_to_97_percent_of_samples(is_stratified):
    """The stratified samples have half of their articles from a desk with a tenth of them all."""
    random, shape, small_desk = np.random.default_rng(0), (50_000, TOPICS), 5_000
    truth = random.random(shape) < np.linspace(0.5, 0.05, TOPICS)
    hardness = random.random((shape[0], 1))  # so that an article's errors go together
    hardness[:small_desk] *= 2
    old = truth ^ (random.random(shape) < 0.25 * hardness)
    new = np.where(random.random(shape) < 0.3, truth ^ (random.random(shape) < 0.08), old)
    population = pl.DataFrame(
        {
            prefix + name: cells.sum(1)
            for prefix, p in (("", new), ("reference_", old))
            for name, cells in zip(COUNTS, (truth & p, ~truth & p, truth & ~p), strict=True)
        }
    )
    strata = [population[:small_desk], population[small_desk:]] if is_stratified else [population]
    samples, size = 2000, 400
    drawn = pl.concat(
        stratum[random.integers(stratum.height, size=samples * size)].with_columns(
            slice_value=(pl.int_range(pl.len()) // size).cast(pl.String),
            weight=stratum.height / size,
        )
        for stratum in strata
    )
    whole = measure(population.with_columns(slice_value=pl.lit("all"), weight=1.0))
    for exact, sampled, column in zip(whole, measure(drawn), ("value", "difference"), strict=True):
        rows = sampled.join(exact.select("metric", exact=column), on="metric")
        if column == "difference":  # on these the models differ never or too seldom
            rows = rows.filter(~pl.col("metric").is_in(["true_cardinality", "tagged_share"]))
        covered = pl.col("exact").is_between("lower", "upper").fill_null(False)
        for metric, share in rows.group_by("metric").agg(covered.mean()).rows():
            assert 0.93 <= share <= 0.97, (metric, column)
        assert rows["metric"].n_unique() > 15


def test_topic_bounds_are_wilsons():
    topic = evaluate_quickly(**Tags.random(0).tables).topic_metrics.row(0, named=True)
    for name, errors in (("precision", "fp"), ("recall", "fn")):
        test = binomtest(topic["tp"], topic["tp"] + topic[errors])
        bounds = topic[f"{name}_lower"], topic[f"{name}_upper"]
        assert bounds == pytest.approx(tuple(test.proportion_ci(method="wilson")))


def test_few_articles_get_no_interval():
    metrics = tagscore.evaluate(**Tags.random(0, articles=29).tables).metrics
    assert metrics["lower"].is_null().all()


def test_a_difference_on_few_articles_gets_no_interval():
    truth = pairs(*(f"{number} a" for number in range(200)))
    models = {"old": truth[:150], "same": truth[:150], "few": truth[:153], "many": truth[:170]}
    rows = evaluate_quickly(truth=truth, predictions=models).comparisons.filter(metric="micro_f1")
    has_interval = dict(rows.select("model", pl.col("lower").is_not_null()).rows())
    assert has_interval == {"same": False, "few": False, "many": True}


def test_rounding_noise_around_zero_is_no_interval():
    report = evaluate_quickly(truth=[{"a"}] * 30, predictions=[{"a", "b", "c"}, set()] * 15)
    assert report.metrics.filter(metric="micro_mcc").select("value", "lower").row(0) == (0, None)
