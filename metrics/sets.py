"""Metrics that compare the predicted set of topics with the true one."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from tagscore.metrics.metric import (
    BETA,
    IS_CHECKED,
    IS_LISTED,
    LISTED,
    OWN_TOPICS,
    ZERO,
    Formula,
    Metric,
    N,
    articles,
    fn,
    fp,
    mean_over_articles,
    or_zero,
    pooled,
    ratio,
    total,
    tp,
)

# Each ratio as a numerator and a denominator of counts.
RATIOS = {
    "precision": (tp, tp + fp),
    "recall": (tp, tp + fn),
    "f1": (2 * tp, 2 * tp + fp + fn),
    "fbeta": ((1 + BETA**2) * tp, (1 + BETA**2) * tp + fp + BETA**2 * fn),
    "jaccard": (tp, tp + fp + fn),
}
_WORDS = {
    "precision": ("precision", "Share of predicted tags that are true"),
    "recall": ("recall", "Share of true tags that are predicted"),
    "f1": ("F1", "Harmonic mean of precision and recall"),
    "fbeta": ("F-beta", "Like F1, with recall `beta` times as important as precision"),
    "jaccard": ("Jaccard", "Right tags as a share of those that are true or predicted"),
}
COST = fp * pl.col("invented_cost") + fn * pl.col("missed_cost")


def mean_over_topics(score: pl.Expr, topics: pl.Expr) -> pl.Expr:
    """Of that many topics, those without a score follow `zero_division`."""
    skipping = ratio(score.sum(), score.count())
    filling = ratio(score.sum() + ZERO.first() * (topics - score.count()), topics)
    return or_zero(filling.fill_null(skipping))


def _averages(name: str) -> Iterator[Metric]:
    score, support = ratio(*RATIOS[name]), tp + fn
    of_topics = pl.when(IS_LISTED).then(score)
    macro = mean_over_topics(of_topics, OWN_TOPICS.first())
    filled = score.fill_null(ZERO)
    weighted = ratio((filled * support).sum(), (filled.is_not_null() * support).sum())
    averages = {
        "micro": ("Micro", "over all tags at once", pooled(*RATIOS[name])),
        "macro": ("Macro", "averaged over all topics", Formula("topic_counts", macro)),
        "macro_seen": (
            "Seen-topic macro",
            "averaged over the topics that are true or predicted",
            Formula(
                "topic_counts", mean_over_topics(of_topics, (IS_LISTED & (tp + fp + fn > 0)).sum())
            ),
        ),
        "weighted": (
            "Weighted",
            "averaged over topics by their number of true tags",
            Formula("topic_counts", weighted.fill_null(macro)),
        ),
        "samples": (
            "Per-article",
            "averaged over articles",
            mean_over_articles(pl.when(IS_CHECKED).then(filled)),
        ),
    }
    word, meaning = _WORDS[name]
    for average, (title, scope, formula) in averages.items():
        yield Metric(f"{average}_{name}", f"{title} {word}", f"{meaning}, {scope}.", True, formula)


def _share_of_cells(errors: pl.Expr) -> Formula:
    """In a run without topics it is 0, whatever `zero_division` is."""
    return replace(pooled(errors, LISTED), value=ratio(total(errors), total(LISTED)).fill_null(0))


def _mcc() -> Formula:
    """Matthews' coefficient is the correlation of "is true" with "is predicted" over all cells."""
    tn = LISTED - tp - fp - fn
    cells, true, predicted = total(LISTED), total(tp + fn), total(tp + fp)
    untrue, unpredicted = total(fp + tn), total(fn + tn)
    spread = (true * untrue * predicted * unpredicted).sqrt()
    value = ratio(total(tp) * total(tn) - total(fp) * total(fn), spread)
    change = (cells * tp - predicted * (tp + fn) - true * (tp + fp)) / spread - value / 2 * (
        (tp + fn) * (1 / true - 1 / untrue) + (tp + fp) * (1 / predicted - 1 / unpredicted)
    )
    influence = change - total(change) / articles.sum()
    return Formula("shapes", value.fill_null(ZERO.first() * 0), influence, rests_on=tp + fp > 0)


def _hierarchical(name: str) -> Metric:
    numerator, denominator = RATIOS[name]
    word = _WORDS[name][0]
    return Metric(
        f"hierarchical_{name}",
        f"Hierarchical {word}",
        f"Micro {word} after adding every ancestor to the true and the predicted topics.",
        True,
        Formula("hierarchy", or_zero(ratio(numerator.sum(), denominator.sum()))),
    )


_verified, _unverified = pl.sum("verified_tags"), pl.sum("unverified_tags")
VERIFIED_SHARE = Metric(
    "verified_share",
    "Verified tags",
    "Under `unlisted: unknown`: share of predicted tags that truth lists, as yes or no.",
    True,
    Formula("verified", ratio(_verified, _verified + _unverified)),
    is_estimate=False,
)

METRICS = [
    Metric(
        "hamming_loss",
        "Hamming loss",
        "Share of all (article, topic) decisions that are wrong.",
        False,
        _share_of_cells(fp + fn),
    ),
    Metric(
        "hamming_invented",
        "Hamming loss, invented",
        "The part of Hamming loss that comes from false positives (invented tags).",
        False,
        _share_of_cells(fp),
    ),
    Metric(
        "hamming_missed",
        "Hamming loss, missed",
        "The part of Hamming loss that comes from false negatives (missed tags).",
        False,
        _share_of_cells(fn),
    ),
    Metric(
        "subset_accuracy",
        "Subset accuracy",
        "Share of articles with no invented and no missed tag.",
        True,
        mean_over_articles(pl.when(IS_CHECKED).then(fp + fn == 0)),
    ),
    *(metric for name in RATIOS for metric in _averages(name)),
    Metric(
        "false_positive_rate",
        "False-positive rate",
        "False positives (invented tags) as a share of all that there could have been.",
        False,
        pooled(fp, LISTED - tp - fn),
    ),
    Metric(
        "false_negative_rate",
        "False-negative rate",
        "Share of true tags that are false negatives (missed).",
        False,
        pooled(fn, tp + fn),
    ),
    Metric(
        "micro_mcc",
        "Micro MCC",
        "Correlation between true and predicted over all (article, topic) decisions.",
        True,
        _mcc(),
        range=(-1, 1),
    ),
    Metric(
        "true_cardinality",
        "True tags per article",
        "Mean number of true topics.",
        None,
        mean_over_articles(tp + fn),
        range=(0, None),
    ),
    Metric(
        "predicted_cardinality",
        "Predicted tags per article",
        "Mean number of predicted topics. It should be near the true one.",
        None,
        mean_over_articles(tp + fp),
        range=(0, None),
        needs_truth=False,
    ),
    Metric(
        "tagged_share",
        "Tagged articles",
        "Share of articles with at least one predicted topic.",
        True,
        mean_over_articles(tp + fp > 0),
        needs_truth=False,
    ),
    Metric(
        "topics_never_predicted",
        "Topics never predicted",
        "Topics that are true somewhere and predicted nowhere.",
        False,
        Formula("topic_counts", ((fn > 0) & (tp + fp == 0)).sum()),
        range=(0, None),
        is_estimate=False,
    ),
    Metric(
        "cost_per_article",
        "Cost per article",
        "The `costs` of all invented and missed tags, divided by the number of articles.",
        False,
        Formula("topic_counts", COST.sum() / N.first()),
        range=(0, None),
    ),
    *(_hierarchical(name) for name in ("precision", "recall", "f1")),
    VERIFIED_SHARE,
]
