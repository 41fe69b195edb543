"""Every declared metric against scikit-learn, or else against its definition on the matrix."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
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
    assert set(report.metrics["metric"]) == {metric.name for metric in declared} - {
        "verified_share"
    }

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


def masked_metrics(y, scores, p, mask, w, zero):
    """scikit-learn's, with the mask for a weight on each cell."""
    by_cell, tags, p, y = w[:, None] * mask, p, p & mask, y & mask
    flat, options = (y.ravel(), p.ravel()), {"sample_weight": by_cell.ravel()}
    values = set_metrics(y, p, w, zero)  # an unlisted cell adds to no tp, fp or fn
    checked = set_metrics(y, p, w * mask.any(1), zero)
    values |= {name: checked[name] for name in checked if name.startswith(("samples", "subset"))}
    tn, fp, fn, _ = sk.confusion_matrix(*flat, labels=[0, 1], **options).ravel()
    dense, chances = np.nan_to_num(scores, nan=-1), np.nan_to_num(scores)
    values |= {
        "hamming_loss": sk.hamming_loss(*flat, **options),
        "hamming_invented": fp / by_cell.sum(),
        "hamming_missed": fn / by_cell.sum(),
        "false_positive_rate": fp / (fp + tn),
        "micro_mcc": sk.matthews_corrcoef(*flat, **options) if p.any() else zero * 0,
        "brier_score": sk.brier_score_loss(y.ravel(), chances.ravel(), **options),
        "calibration_error": ranking_metrics(y, np.where(mask, scores, np.nan), w)[
            "calibration_error"
        ],
        "verified_share": (w @ p).sum() / (w @ tags).sum() if tags.any() else np.nan,
    }
    has_true, has_false = ((by_cell * side).any(0) for side in (y, ~y))
    for name, topics in (("average_precision", has_true), ("roc_auc", has_true & has_false)):
        area = getattr(sk, f"{name}_score")
        values[f"micro_{name}"] = area(y.ravel(), dense.ravel(), **options)
        values[f"macro_{name}"] = np.mean(
            [
                area(y[:, t], dense[:, t], sample_weight=by_cell[:, t])
                for t in np.flatnonzero(topics)
            ]
        )
    return {name: value for name, value in values.items() if "hierarchical" not in name}


def with_a_mask(tags, seed):
    """Truth lists half of the cells, and none of some articles."""
    random = np.random.default_rng(seed)
    mask = random.random(tags.truth.shape) < 0.5
    mask[::9] = False
    answers = tags.pairs(mask).select("article_id", "topic", answer=tags.truth[mask])
    return mask, {"path": answers, "positive_if": {"answer": True}, "unlisted": "unknown"}


@pytest.mark.parametrize("seed", range(3))
def test_a_mask_reaches_every_metric_or_leaves_it_without_a_value(seed):
    tags, zero = Tags.random(seed, 80, 6), [0, 1, np.nan][seed]
    (inputs, weights), (mask, truth) = inputs_and_weights(tags, seed), with_a_mask(tags, seed)
    report = tagscore.evaluate(
        **inputs | {"truth": truth},
        topics=pl.DataFrame({"topic": tags.topics, "parent": [None, *["t00"] * 5]}),
        zero_division="skip" if np.isnan(zero) else zero,
        beta=BETA,
        costs={"invented": 2, "missed": 3, "topics": {"t00": {"invented": 7}}},
        ranking={"propensity": {"truth": [{"t00"}, {"t01"}, {"t00"}]}},
        slices=["desk"],
    )
    declared = catalog(load_config(truth="-", ranking={"propensity": {"truth": "-"}}))
    need_whole_articles = ("ranks", "hits", "gains", "hierarchy")
    assert set(report.metrics["metric"]) == {
        metric.name for metric in declared if metric.formula.state not in need_whole_articles
    }
    for (part,), rows in report.metrics.fill_null(np.nan).group_by("slice_value"):
        inside = ((tags.articles["desk"] == part) | (part == "all")).to_numpy()
        for column, scores in (("value", tags.scores), ("empty_baseline", tags.scores * np.nan)):
            cells = (each[inside] for each in (tags.truth, scores, scores >= 0.5, mask, weights))
            expected = masked_metrics(*cells, zero)
            for metric, value in rows.select("metric", column).rows():
                wanted = np.ma.filled(expected[metric], np.nan)
                assert value == pytest.approx(wanted, abs=1e-12, nan_ok=True), (metric, column)


def test_a_mask_comes_after_top_k_and_reaches_topics_and_curves():
    tags = Tags.random(0)
    mask, truth = with_a_mask(tags, 0)
    predictions = {"path": tags.tables["predictions"], "top_k": 2}
    report = tagscore.evaluate(
        truth=truth, predictions=predictions, articles=tags.articles, slices=["desk"]
    )
    is_best = np.argsort(-np.nan_to_num(tags.scores, nan=-1), kind="stable").argsort() < 2

    def assert_counts(row, threshold, inside=slice(None)):
        columns = slice(None) if row["topic"] is None else [tags.topics.index(row["topic"])]
        chosen = (tags.scores >= threshold) & is_best
        cells = (each[inside][:, columns].ravel() for each in (tags.truth, chosen, mask))
        true, chosen, listed = cells
        counts = sk.confusion_matrix(true, chosen, labels=[0, 1], sample_weight=listed).ravel()
        assert [row.get("tn", counts[0]), row["fp"], row["fn"], row["tp"]] == counts.tolist()

    for row in report.topic_metrics.to_dicts():
        desk = tags.articles["desk"].to_numpy()
        assert_counts(row, 0.5, (desk == row["slice_value"]) | (row["slice"] == "all"))
    for row in report.threshold_curve.gather_every(7).to_dicts():
        assert_counts(row, row["threshold"])


def test_a_mask_gives_the_intervals_of_the_same_run_without_those_cells():
    """The same topics are listed for every article, so the others may as well not exist."""
    tags = Tags.random(0, 300)
    mask = np.broadcast_to(np.arange(6) < 4, tags.truth.shape)
    answers = tags.pairs(mask).select("article_id", "topic", answer=tags.truth[mask])
    truth, scores = {"path": answers, "positive_if": {"answer": True}}, tags.tables["predictions"]
    settings = {
        "predictions": {"a": scores, "b": {"path": scores, "threshold": 0.3}},
        "articles": tags.articles,
        "slices": ["desk"],
        "dates": {},
        "as_of": "2026-03-03",
    }
    masked = tagscore.evaluate(truth=truth | {"unlisted": "unknown"}, **settings)
    smaller = tagscore.evaluate(
        truth=truth, topics=tags.topics[:4], unknown_topics="ignore", **settings
    )
    watching = ["tagged_share", "predicted_cardinality"]  # in the timeline, they take no mask
    for name, value in (("metrics", "value"), ("comparisons", "difference"), ("timeline", "value")):
        found, expected = (getattr(report, name) for report in (masked, smaller))
        shared = set(found["metric"]) - {"verified_share", *watching * (name == "timeline")}
        found, expected = (
            rows.filter(pl.col("metric").is_in(shared)).select("metric", value, "lower", "upper")
            for rows in (found, expected)
        )
        assert found["lower"].count() > 20
        assert_frame_equal(found, expected)
