"""Every metric, in the order in which reports list them."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.metrics import ranking, sets
from tagscore.metrics.metric import Metric


def catalog(config: Config) -> list[Metric]:
    if config.ranking is None:
        return sets.METRICS
    at_k = [metric for k in sorted(set(config.ranking.k)) for metric in ranking.at_k(k)]
    return [*sets.METRICS, *at_k, *ranking.METRICS]


def describe(metrics: list[Metric]) -> pl.DataFrame:
    rows = [(it.name, it.title, it.description, it.higher_is_better, *it.range) for it in metrics]
    schema = {"metric": pl.String, "title": pl.String, "description": pl.String}
    numbers = {"higher_is_better": pl.Boolean, "lowest": pl.Float64, "highest": pl.Float64}
    return pl.DataFrame(rows, schema | numbers, orient="row")
