"""Every declared metric against scikit-learn, or else against its definition on the matrix."""

from functools import partial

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
TRAINING = Tags.random(99, articles=50, topics=5).truth  # it lacks some topics
ROOTS = 2  # topic i is a child of topic i % ROOTS


def averaged(name, y, p, w, average, zero):
    if name == "jaccard" and np.isnan(zero):  # scikit-learn refuses NaN here; J = F / (2 - F)
        if average == "samples":
            f, weights = averaged("f1", y.T, p.T, None, None, zero), w
        else:
            f = averaged("f1", y, p, w, "micro" if average == "micro" else None, zero)
            weights = w @ y if average == "weighted" else None
        return np.ma.average(np.ma.masked_invalid(np.atleast_1d(f / (2 - f))), weights=weights)
    options = {"beta": BETA} if name == "fbeta" else {}
    score = getattr(sk, f"{name}_score")
    return score(y, p, average=average, zero_division=zero, sample_weight=w, **options)


def set_metrics(y, p, w, zero):
    flat, by_cell = (y.ravel(), p.ravel()), w.repeat(y.shape[1])
    tn, fp, fn, tp = sk.confusion_matrix(*flat, labels=[0, 1], sample_weight=by_cell).ravel()
    values = {
        "hamming_loss": sk.hamming_loss(y, p, sample_weight=w),
        "hamming_invented": fp / by_cell.sum(),
        "hamming_missed": fn / by_cell.sum(),
        "subset_accuracy": sk.accuracy_score(y, p, sample_weight=w),
        "false_positive_rate": fp / (fp + tn),
        "false_negative_rate": fn / (fn + tp),
        "micro_mcc": sk.matthews_corrcoef(*flat, sample_weight=by_cell) if p.any() else zero * 0,
        "true_cardinality": np.average(y.sum(1), weights=w),
        "predicted_cardinality": np.average(p.sum(1), weights=w),
        "tagged_share": np.average(p.any(1), weights=w),
        "topics_never_predicted": ((w @ y > 0) & (w @ p == 0)).sum(),
        "cost_per_article": (2 * fp + 3 * fn + 5 * w @ (p & ~y)[:, 0]) / w.sum(),
    }
    seen = w @ (y | p) > 0
    for name in ("precision", "recall", "f1", "fbeta", "jaccard"):
        for average in ("micro", "macro", "weighted", "samples"):
            values[f"{average}_{name}"] = averaged(name, y, p, w, average, zero)
        values[f"macro_seen_{name}"] = averaged(name, y[:, seen], p[:, seen], w, "macro", zero)
    wide = y.copy(), p.copy()
    for side in wide:
        for root in range(ROOTS):
            side[:, root] = side[:, root::ROOTS].any(1)
    for name in ("precision", "recall", "f1"):
        values[f"hierarchical_{name}"] = averaged(name, *wide, w, "micro", zero)
    return values


def ranking_metrics(y, scores, w):
    dense = np.nan_to_num(scores, nan=-1)
    has_true = w @ y > 0
    has_both = has_true & (w @ ~y > 0)
    precision = partial(sk.average_precision_score, sample_weight=w)
    roc_auc = partial(sk.roc_auc_score, sample_weight=w)
    chances, is_scored = np.nan_to_num(scores), ~np.isnan(scores)
    by_cell, bins = w[:, None] * is_scored, (chances * 10 + 1e-9).astype(int).clip(max=9)
    gaps = np.bincount(bins.ravel(), (by_cell * (chances - y)).ravel())
    values = {
        "calibration_error": abs(gaps).sum() / by_cell.sum() if is_scored.any() else np.nan,
        "brier_score": sk.brier_score_loss(
            y.ravel(), chances.ravel(), sample_weight=w.repeat(y.shape[1])
        ),
        "lwlrap": sk.label_ranking_average_precision_score(y, dense, sample_weight=w * y.sum(1)),
        "lrap": sk.label_ranking_average_precision_score(y, dense, sample_weight=w),
        "coverage_error": sk.coverage_error(y, dense, sample_weight=w),
        "ranking_loss": sk.label_ranking_loss(y, dense, sample_weight=w),
        "micro_average_precision": precision(y, dense, average="micro"),
        "macro_average_precision": precision(y[:, has_true], dense[:, has_true]),
        "micro_roc_auc": roc_auc(y, dense, average="micro"),
        "macro_roc_auc": roc_auc(y[:, has_both], dense[:, has_both]),
    }
    order = np.argsort(-dense, kind="stable")
    ranked = np.take_along_axis(y & (dense >= 0), order, axis=1)
    frequencies = np.pad(TRAINING.sum(0), (0, y.shape[1] - TRAINING.shape[1]))
    gains = 1 + (np.log(len(TRAINING)) - 1) * (2.5 / (frequencies + 1.5)) ** 0.55
    gained, best = ranked * gains[order], -np.sort(-(y * gains), axis=1)
    for k in KS:
        hits, worth = ranked[:, :k], 1 / np.log2(np.arange(k) + 2)
        ideal = np.array([worth[: max(1, true)].sum() for true in y.sum(1)])
        by_article = {
            "precision": hits.sum(1) / k,
            "recall": hits.sum(1) / y.sum(1).clip(1),
            "hit": hits.any(1),
            "ndcg": hits @ worth[: hits.shape[1]] / ideal,
        }
        values |= {
            f"{name}_at_{k}": np.average(each, weights=w) for name, each in by_article.items()
        }
        discount = worth[: hits.shape[1]] / ideal[:, None]
        for name, by_place in (("precision", 1), ("ndcg", discount)):
            sums = [w @ (each[:, :k] * by_place).sum(1) for each in (gained, best)]
            values[f"ps_{name}_at_{k}"] = sums[0] / sums[1]
    return values


def inputs_and_weights(tags, seed):
    """Every other seed has weights. They are all different, but for some that are 0."""
    random, count = np.random.default_rng(seed), tags.articles.height
    if seed % 2 == 0:
        return tags.tables, np.ones(count)
    weights = random.lognormal(size=count) * (random.random(count) < 0.9)
    return tags.weighted(weights), weights


@pytest.mark.parametrize("seed", range(4))
def test_every_metric_equals_its_reference_on_every_slice(seed):
    tags, zero = Tags.random(seed, 40 + 10 * seed, 5 + seed % 4), [0, 1, np.nan][seed % 3]
    parents = [
        None if number < ROOTS else tags.topics[number % ROOTS]
        for number in range(len(tags.topics))
    ]
    inputs, weights = inputs_and_weights(tags, seed)
    training = [{tags.topics[topic] for topic in np.flatnonzero(row)} for row in TRAINING]
    report = tagscore.evaluate(
        **inputs,
        topics=pl.DataFrame({"topic": tags.topics, "parent": parents}),
        zero_division="skip" if np.isnan(zero) else zero,
        beta=BETA,
        costs={"invented": 2, "missed": 3, "topics": {"t00": {"invented": 7}}},
        ranking={"k": KS, "propensity": {"truth": training}},
        slices=["desk"],
    )
    declared = catalog(load_config(truth="-", ranking={"k": KS, "propensity": {"truth": "-"}}))
    assert set(report.metrics["metric"]) == {metric.name for metric in declared}

    for (part,), rows in report.metrics.fill_null(np.nan).group_by("slice_value"):
        inside = ((tags.articles["desk"] == part) | (part == "all")).to_numpy()
        y, w = tags.truth[inside], weights[inside]
        for column, scores in (("value", tags.scores), ("empty_baseline", tags.scores * np.nan)):
            expected = set_metrics(y, scores[inside] >= 0.5, w, zero)
            expected |= ranking_metrics(y, scores[inside], w)
            for metric, value in rows.select("metric", column).rows():
                wanted = np.ma.filled(expected[metric], np.nan)
                assert value == pytest.approx(wanted, abs=1e-12, nan_ok=True), (metric, column)


@pytest.mark.parametrize("seed", range(2))
def test_topics_and_curves_equal_the_matrix(seed):
    tags = Tags.random(seed)
    inputs, w = inputs_and_weights(tags, seed)
    report = tagscore.evaluate(**inputs, topics=tags.topics)
    y, topics = tags.truth, report.topic_metrics.sort("topic")
    confusions = sk.multilabel_confusion_matrix(y, tags.scores >= 0.5).reshape(-1, 4)
    assert topics.select("tn", "fp", "fn", "tp").to_numpy().tolist() == confusions.tolist()
    estimates = sk.multilabel_confusion_matrix(y, tags.scores >= 0.5, sample_weight=w)
    found = topics.select("estimated_fp", "estimated_fn", "estimated_tp").to_numpy()
    assert found == pytest.approx(estimates.reshape(-1, 4)[:, 1:])
    dense = np.nan_to_num(tags.scores, nan=-1)
    for name in ("average_precision", "roc_auc"):
        expected = getattr(sk, f"{name}_score")(
            y[:, :-1], dense[:, :-1], average=None, sample_weight=w
        )
        assert topics[name].to_list() == pytest.approx([*expected, None])

    assert report.threshold_curve.height == 99 * (len(tags.topics) + 1)
    for row in report.threshold_curve.to_dicts():
        columns = slice(None) if row["topic"] is None else [tags.topics.index(row["topic"])]
        true, chosen = y[:, columns], tags.scores[:, columns] >= row["threshold"]
        for name, cells in (("tp", true & chosen), ("fp", ~true & chosen), ("fn", true & ~chosen)):
            assert row[name] == cells.sum()
            assert row[f"estimated_{name}"] == pytest.approx((w @ cells).sum())
