"""Metrics of the order of scores. Unscored topics tie below all others, and enter by arithmetic."""

import math
from itertools import accumulate

import polars as pl

from tagscore.metrics.metric import Formula, L, Metric, N, articles, or_zero, ratio

n_true, position = pl.col("n_true"), pl.col("position")
precision_sum, misordered = pl.col("precision_sum"), pl.col("misordered")
scored_true = pl.col("scored_true")
_unscored_true = articles * n_true - scored_true
_precisions = precision_sum + _unscored_true * n_true / L  # summed over true tags


def _mean(summed: pl.Expr) -> Formula:
    return Formula("ranks", summed.sum() / N.first())


def _worth_of_place(k: int) -> pl.Expr:
    """To nDCG: the place's discount, as a share of the most that the article's top k can get."""
    ideals = accumulate(1 / math.log2(place + 1) for place in range(1, k + 1))
    ideal = n_true.clip(1, k).cast(pl.Int64).replace_strict(dict(enumerate(ideals, 1)))
    return 1 / (position + 1).log(2) / ideal


def at_k(k: int) -> list[Metric]:
    """The metrics of an article's top k places."""

    def declare(name: str, title: str, meaning: str, worth: pl.Expr) -> Metric:
        formula = Formula("hits", pl.when(position <= k).then(worth).sum() / N.first())
        description = f"{meaning}; mean over articles."
        return Metric(f"{name}_at_{k}", f"{title} at {k}", description, True, formula)

    hits = pl.col("hits")
    return [
        declare(
            "precision",
            "Precision",
            f"Share of the top {k} places that hold a true topic",
            hits / k,
        ),
        declare(
            "recall", "Recall", f"Share of the true topics that are in the top {k}", hits / n_true
        ),
        declare(
            "ndcg",
            "nDCG",
            f"Gain of true topics in the top {k}, discounted by place, against the best order",
            hits * _worth_of_place(k),
        ),
        declare("hit", "Hit rate", f"Whether a true topic is in the top {k}", pl.col("first_hits")),
    ]


def propensity_scored_at_k(k: int) -> list[Metric]:
    """A true topic is worth the more, the rarer it was in training."""

    def declare(name: str, title: str, meaning: str, worth: pl.Expr) -> Metric:
        gain, best_gain = (
            pl.when(position <= k).then(pl.col(column) * worth).sum()
            for column in ("gain", "best_gain")
        )
        return Metric(
            f"ps_{name}_at_{k}",
            f"Propensity-scored {title} at {k}",
            f"{meaning}, as a share of the best possible. Rare topics gain more.",
            True,
            Formula("gains", or_zero(ratio(gain, best_gain))),
        )

    gain = f"Gain of true topics in the top {k}"
    return [
        declare("precision", "precision", gain, pl.lit(1)),
        declare("ndcg", "nDCG", f"{gain}, discounted by place", _worth_of_place(k)),
    ]


# The areas of one row of the state `scores`: a topic, or all cells at once.
_true, _false = pl.col("positives"), pl.col("negatives")
_unscored = _true - scored_true
AREAS = {
    "average_precision": ratio(precision_sum + _unscored * _true / (_true + _false), _true),
    "roc_auc": 1
    - ratio(misordered + _unscored * (_false + pl.col("scored_false")) / 2, _true * _false),
}
_AREA_WORDS = {
    "average_precision": ("average precision", "Area under the precision-recall curve"),
    "roc_auc": ("ROC AUC", "Chance that a true tag scores above a false one"),
}

METRICS = [
    Metric(
        "lrap",
        "Label ranking average precision",
        "For each true topic, the share of true ones among those that score at least as high.",
        True,
        _mean(ratio(_precisions, n_true).fill_null(articles)),
    ),
    Metric(
        "lwlrap",
        "Label-weighted LRAP",
        "Like `lrap`, with each article weighted by its number of true topics.",
        True,
        Formula("ranks", or_zero(ratio(_precisions.sum(), (articles * n_true).sum()))),
    ),
    Metric(
        "coverage_error",
        "Coverage error",
        "How far down an article's ranking one must go to find all of its true topics.",
        False,
        _mean((n_true > 0) * (pl.col("complete_depth") + (articles - pl.col("complete")) * L)),
        range=(0, None),
    ),
    Metric(
        "ranking_loss",
        "Ranking loss",
        "Share of an article's (true, false) pairs of topics that are tied or in the wrong order.",
        False,
        _mean(ratio(misordered + _unscored_true * (L - n_true), n_true * (L - n_true))),
    ),
    *(
        Metric(
            f"{average}_{name}",
            f"{average.capitalize()} {word}",
            f"{meaning}, {scope}.",
            True,
            Formula("scores", pl.when(rows).then(AREAS[name]).mean()),
        )
        for name, (word, meaning) in _AREA_WORDS.items()
        for average, scope, rows in [
            ("micro", "over all tags at once", pl.col("topic").is_null()),
            ("macro", "averaged over the topics that have one", pl.col("topic").is_not_null()),
        ]
    ),
]
