"""Every declared metric against scikit-learn, or else against its definition on the matrix."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import tagscore
from tagscore.configs.load import load_config
from tagscore.metrics.catalog import catalog
from tests.support import Tags

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BETA, KS = 2, [1, 3, 9]  # the last is beyond L
ROOTS = 2  # topic i is a child of topic i % ROOTS


def averaged(name, y, p, average, zero):
    if name == "jaccard" and np.isnan(zero):  # scikit-learn refuses NaN here; J = F / (2 - F)
        if average == "samples":
            y, p = y.T, p.T
        f = averaged("f1", y, p, "micro" if average == "micro" else None, zero)
        each = np.ma.masked_invalid(np.atleast_1d(f / (2 - f)))
        return np.ma.average(each, weights=y.sum(0) if average == "weighted" else None)
    options = {"beta": BETA} if name == "fbeta" else {}
    return getattr(sk, f"{name}_score")(y, p, average=average, zero_division=zero, **options)


def set_metrics(y, p, zero):
    tn, fp, fn, tp = sk.confusion_matrix(y.ravel(), p.ravel(), labels=[0, 1]).ravel()
    values = {
        "hamming_loss": sk.hamming_loss(y, p),
        "hamming_invented": fp / y.size,
        "hamming_missed": fn / y.size,
        "subset_accuracy": sk.accuracy_score(y, p),
        "false_positive_rate": fp / (fp + tn),
        "false_negative_rate": fn / (fn + tp),
        "micro_mcc": sk.matthews_corrcoef(y.ravel(), p.ravel()) if p.any() else zero * 0,
        "true_cardinality": y.sum(1).mean(),
        "predicted_cardinality": p.sum(1).mean(),
        "tagged_share": p.any(1).mean(),
        "topics_never_predicted": (y.any(0) & ~p.any(0)).sum(),
        "cost_per_article": (2 * fp + 3 * fn + 5 * (p & ~y)[:, 0].sum()) / len(y),
    }
    seen = (y | p).any(0)
    for name in ("precision", "recall", "f1", "fbeta", "jaccard"):
        for average in ("micro", "macro", "weighted", "samples"):
            values[f"{average}_{name}"] = averaged(name, y, p, average, zero)
        values[f"macro_seen_{name}"] = averaged(name, y[:, seen], p[:, seen], "macro", zero)
    wide = y.copy(), p.copy()
    for side in wide:
        for root in range(ROOTS):
            side[:, root] = side[:, root::ROOTS].any(1)
    for name in ("precision", "recall", "f1"):
        values[f"hierarchical_{name}"] = averaged(name, *wide, "micro", zero)
    return values


def ranking_metrics(y, scores):
    dense = np.nan_to_num(scores, nan=-1)
    has_true, has_both = y.any(0), y.any(0) & ~y.all(0)
    values = {
        "lrap": sk.label_ranking_average_precision_score(y, dense),
        "coverage_error": sk.coverage_error(y, dense),
        "ranking_loss": sk.label_ranking_loss(y, dense),
        "micro_average_precision": sk.average_precision_score(y, dense, average="micro"),
        "macro_average_precision": sk.average_precision_score(y[:, has_true], dense[:, has_true]),
        "micro_roc_auc": sk.roc_auc_score(y, dense, average="micro"),
        "macro_roc_auc": sk.roc_auc_score(y[:, has_both], dense[:, has_both]),
    }
    ranked = np.take_along_axis(y & (dense >= 0), np.argsort(-dense, kind="stable"), axis=1)
    for k in KS:
        hits, worth = ranked[:, :k], 1 / np.log2(np.arange(k) + 2)
        ideal = np.array([worth[: max(1, true)].sum() for true in y.sum(1)])
        values[f"precision_at_{k}"] = hits.sum(1).mean() / k
        values[f"recall_at_{k}"] = (hits.sum(1) / y.sum(1).clip(1)).mean()
        values[f"hit_at_{k}"] = hits.any(1).mean()
        values[f"ndcg_at_{k}"] = (hits @ worth[: hits.shape[1]] / ideal).mean()
    return values


@pytest.mark.parametrize("seed", range(9))
def test_every_metric_equals_its_reference_on_every_slice(seed):
    tags, zero = Tags.random(seed, 40 + 10 * seed, 5 + seed % 4), [0, 1, np.nan][seed % 3]
    parents = [
        None if number < ROOTS else tags.topics[number % ROOTS]
        for number in range(len(tags.topics))
    ]
    report = tagscore.evaluate(
        **tags.tables,
        topics=pl.DataFrame({"topic": tags.topics, "parent": parents}),
        zero_division="skip" if np.isnan(zero) else zero,
        beta=BETA,
        costs={"invented": 2, "missed": 3, "topics": {"t00": {"invented": 7}}},
        ranking={"k": KS},
        slices=["desk"],
    )
    declared = catalog(load_config(truth="-", predictions="-", ranking={"k": KS}))
    assert set(report.metrics["metric"]) == {metric.name for metric in declared}

    for (part,), rows in report.metrics.fill_null(np.nan).group_by("slice_value"):
        inside = ((tags.articles["desk"] == part) | (part == "all")).to_numpy()
        y = tags.truth[inside]
        for column, scores in (("value", tags.scores), ("empty_baseline", tags.scores * np.nan)):
            expected = set_metrics(y, scores[inside] >= 0.5, zero)
            expected |= ranking_metrics(y, scores[inside])
            for metric, value in rows.select("metric", column).rows():
                wanted = np.ma.filled(expected[metric], np.nan)
                assert value == pytest.approx(wanted, abs=1e-12, nan_ok=True), (metric, column)


@pytest.mark.parametrize("seed", range(3))
def test_topics_and_curves_equal_the_matrix(seed):
    tags = Tags.random(seed)
    report = tagscore.evaluate(**tags.tables, topics=tags.topics)
    y, topics = tags.truth, report.topic_metrics.sort("topic")
    confusions = sk.multilabel_confusion_matrix(y, tags.scores >= 0.5).reshape(-1, 4)
    assert topics.select("tn", "fp", "fn", "tp").to_numpy().tolist() == confusions.tolist()
    dense = np.nan_to_num(tags.scores, nan=-1)
    for name in ("average_precision", "roc_auc"):
        expected = getattr(sk, f"{name}_score")(y[:, :-1], dense[:, :-1], average=None)
        assert topics[name].to_list() == pytest.approx([*expected, None])

    assert report.threshold_curve.height == 99 * (len(tags.topics) + 1)
    curve = report.threshold_curve.select("topic", "threshold", "tp", "fp", "fn")
    for topic, threshold, *counts in curve.rows():
        columns = slice(None) if topic is None else tags.topics.index(topic)
        true, chosen = y[:, columns], tags.scores[:, columns] >= threshold
        assert counts == [(true & chosen).sum(), (~true & chosen).sum(), (true & ~chosen).sum()]
