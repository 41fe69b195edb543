"""benchmarks/decisions.py measures the coverage of every metric, on whole runs."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from scipy.stats import t as student
from sklearn.metrics import f1_score, label_ranking_average_precision_score

from tagscore import InputError, evaluate
from tagscore.configs.load import load_config
from tagscore.metrics import intervals, jackknife
from tagscore.metrics.scorecard import Scoring
from tagscore.metrics.sets import METRICS
from tagscore.shards.hashing import hash_texts
from tests.support import Tags, evaluate_quickly, pairs

TAGS = Tags.random(0, articles=300)
WEIGHTS = np.random.default_rng(0).choice([0, 0.1, 1, 3], 300)


def reach_by_hand(metric):
    """Of the interval. `metric` takes the articles to use."""
    lots = hash_texts(pa.array(TAGS.articles["article_id"].to_list())) % 20
    without = np.array([metric(lots != lot) for lot in range(20)])
    return student.ppf(0.975, 19) * np.sqrt(19 * without.var())


def test_intervals_equal_a_jackknife_on_the_matrix(monkeypatch):
    monkeypatch.setattr(jackknife, "_ROWS_AT_A_TIME", 100)  # a few lots at a time
    inputs, other = TAGS.weighted(WEIGHTS), Tags.random(0, articles=300)
    other.scores = (other.scores + np.random.default_rng(1).normal(0, 0.2, (300, 6))).clip(0, 1)
    models = {"old": inputs["predictions"], "new": other.tables["predictions"]}
    report = evaluate_quickly(**inputs | {"predictions": models}, slices=["desk"], ranking=True)

    def macro_f1(tags, kept):
        true, predicted = TAGS.truth[kept], tags.scores[kept] >= 0.5
        return f1_score(true, predicted, average="macro", sample_weight=WEIGHTS[kept])

    def lrap(tags, kept):
        true, scores = TAGS.truth[kept], np.nan_to_num(tags.scores[kept], nan=-1)
        return label_ranking_average_precision_score(true, scores, sample_weight=WEIGHTS[kept])

    for metric in (macro_f1, lrap):
        row = report.comparisons.filter(slice="all", metric=metric.__name__).row(0, named=True)
        reach = reach_by_hand(lambda kept, of=metric: of(other, kept) - of(TAGS, kept))
        assert (row["lower"], row["upper"]) == pytest.approx(
            (row["difference"] - reach, row["difference"] + reach)
        )

    cost = report.metrics.filter(model="old", slice="all", metric="cost_per_article")
    errors = (TAGS.truth != (TAGS.scores >= 0.5)).sum(1)
    reach = reach_by_hand(lambda kept: np.average(errors[kept], weights=WEIGHTS[kept]))
    assert (cost["upper"] - cost["value"]).item() == pytest.approx(reach)
    assert report.metrics.filter(slice="desk", metric="macro_f1")["lower"].is_null().all()


def test_macro_intervals_cover_their_mean_in_92_to_98_percent_of_stratified_samples():
    random, samples, topics = np.random.default_rng(0), 1000, 12
    rows = pl.DataFrame({"model": map(str, range(samples))})
    for name, values in (("lot", range(20)), ("topic", range(topics)), ("weight", (1, 9))):
        rows = rows.join(pl.DataFrame({name: values}), how="cross")
    share = 0.3 / (rows["topic"].to_numpy() + 1)  # of the 20 articles of a lot and stratum
    chances = np.stack([0.7 * share, 0.2 * share, 0.3 * share, 1 - 1.2 * share], axis=1)
    counts = pl.DataFrame(random.multinomial(20, chances)[:, :3], ["tp", "fp", "fn"])
    rows = rows.hstack(counts * rows["weight"]).cast({"lot": pl.UInt8, "topic": pl.String})
    rows = rows.group_by("model", "lot", "topic").agg(pl.sum("tp", "fp", "fn"))

    state = jackknife.LotSums(rows.lazy(), ["topic"], ["tp", "fp", "fn"])
    weights = rows.select("model", "lot", N=200.0, all_listed=0.0).unique()
    metrics = [each for each in METRICS if each.name in ("macro_f1", "weighted_recall")]
    found = jackknife.replicate(state, weights, metrics, Scoring(load_config(truth="-"), topics))
    values = found.group_by("model", "metric").agg(value=pl.mean("without"))
    values = values.join(jackknife.variances(found), on=["model", "metric"])
    error = pl.col("value") - pl.mean("value")
    is_covered = error.abs() <= intervals.Z * pl.col("variance").sqrt()
    shares = values.group_by("metric").agg(covered=is_covered.mean())["covered"]
    assert len(shares) == 2 and shares.is_between(0.92, 0.98).all()


def test_a_gain_in_macro_f1_gates_only_if_enough_articles_differ():
    truth = pairs(*(f"{number} {'ab'[number % 2]}" for number in range(200)))
    report = evaluate_quickly(
        truth=truth,
        predictions={"old": truth[:150], "few": truth[:153], "many": truth[:190]},
        gates=[{"metric": "macro_f1", "against": "old", "min_gain": 0}],
        unanswered="no_tags",
    )
    assert report.gates.select("model", "status").rows() == [("few", "failed"), ("many", "passed")]
    assert "has no interval" in report.gates["message"][0]


def test_a_value_at_its_bound_may_still_be_unsure():
    """Each topic has one article, so it is lost with that article's lot."""
    truth = pairs(*(f"{number} t{number}" for number in range(100)))
    row = evaluate_quickly(truth=truth, predictions=truth).metrics.filter(metric="macro_f1")
    assert row["value"].item() == row["upper"].item() == 1 > row["lower"].item() > 0


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ({"metric": "macro_f1", "slice": "desk"}, "has one only in the slice `all`"),
        ({"metric": "micro_roc_auc"}, "never has one"),
        ({"metric": "topics_never_predicted"}, "never has one"),
        ({"metric": "ps_ndcg_at_1"}, "needs ranking.propensity"),
    ],
)
def test_a_gain_that_can_have_no_interval_is_refused(gate, message):
    gates = [gate | {"against": "old", "min_gain": 0}]
    with pytest.raises(InputError, match=message):
        evaluate(truth="-", predictions={"old": "-", "new": "-"}, slices=["desk"], gates=gates)
