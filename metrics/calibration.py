"""Whether scores are probabilities: of the tags that score about 0.8, are 80% true?"""

import polars as pl

from tagscore.metrics.metric import ALL_LISTED, Formula, Metric, ratio

BINS = 10  # numbered from 1
LOWER_EDGES = [number / BINS for number in range(BINS)]

# Two more bins hold the true cells without a score, and the cells that score outside 0 to 1.
UNSCORED, OUTSIDE = 0, BINS + 1

tags, true_tags, scores = pl.col("tags"), pl.col("true_tags"), pl.col("scores")
_is_scored = pl.col("bin") != UNSCORED
_are_probabilities = (tags * (pl.col("bin") == OUTSIDE)).sum() == 0


def _formula(numerator: pl.Expr, denominator: pl.Expr) -> Formula:
    return Formula("score_bins", pl.when(_are_probabilities).then(ratio(numerator, denominator)))


METRICS = [
    Metric(
        "calibration_error",
        "Calibration error",
        "How far a scored tag's bin has its mean score from its share of true tags, on average.",
        False,
        _formula(((scores - true_tags).abs() * _is_scored).sum(), (tags * _is_scored).sum()),
    ),
    Metric(
        "brier_score",
        "Brier score",
        "Mean squared gap between score and truth over all (article, topic) cells; no score is 0.",
        False,
        _formula(pl.col("squared_errors").sum(), ALL_LISTED.first()),
    ),
]
