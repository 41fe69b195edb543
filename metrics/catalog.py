"""Every metric, in the order in which reports list them."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.metrics import calibration, ranking, sets
from tagscore.metrics.metric import Metric


def catalog(config: Config) -> list[Metric]:
    if config.truth is None:
        return [metric for metric in sets.METRICS if not metric.needs_truth]
    if config.ranking is None:
        return sets.METRICS
    at_k = []
    for k in sorted(set(config.ranking.k)):
        at_k += ranking.at_k(k)
        if config.ranking.propensity:
            at_k += ranking.propensity_scored_at_k(k)
    return [*sets.METRICS, *at_k, *ranking.METRICS, *calibration.METRICS]


def describe(metrics: list[Metric]) -> pl.DataFrame:
    """The declarations as a table."""
    schema = {
        "metric": pl.String,
        "title": pl.String,
        "description": pl.String,
        "higher_is_better": pl.Boolean,
        "lowest": pl.Float64,
        "highest": pl.Float64,
    }
    rows = [
        (metric.name, metric.title, metric.description, metric.higher_is_better, *metric.range)
        for metric in metrics
    ]
    return pl.DataFrame(rows, schema, orient="row")
