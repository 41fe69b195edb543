"""The metric that a gate names: its direction, and its values in a run's tables."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import Config
from tagscore.metrics import topics
from tagscore.metrics.catalog import catalog
from tagscore.metrics.metric import estimated
from tagscore.metrics.ranking import AREAS


class Place(NamedTuple):
    """What a gate is judged for, once each."""

    model: str
    slice_value: str | None  # None in a slice without any value


class Reading(NamedTuple):
    """A metric's value in one place, and the articles that it rests on."""

    value: float | None = None
    articles: int | None = None

    def has_fewer_than(self, articles: int) -> bool:
        return self.articles is not None and self.articles < articles


Scan = Callable[[str], pl.LazyFrame]  # gives a run's table of that name
Readings = dict[Place, Reading]

_KEY = ["model", "slice_value"]
_COUNTED = ("tp", "fp", "fn", "support", "cost")  # 0 where a topic has no row, unlike a ratio
# Runs from before there were weights have no estimates.
_tp, _fp, _fn = (pl.coalesce(estimated(name), name) for name in ("tp", "fp", "fn"))
_WEIGHTED = {"tp": _tp, "fp": _fp, "fn": _fn, "support": _tp + _fn}


def directions(gate: Gate, config: Config) -> dict[str, bool | None]:
    """The metrics that such a gate may name, and whether higher is better."""
    if gate.topic is None:
        return {metric.name: metric.higher_is_better for metric in catalog(config)}
    micro = {f"micro_{name}": direction for name, direction in topics.DIRECTIONS.items()}
    return {**topics.DIRECTIONS, **micro}


def read_metric(gate: Gate, config: Config, scan: Scan) -> Readings:
    """The gate's metric in its slice. For one topic, `articles` are those where it is true."""
    if gate.topic is None:
        rows = scan("metrics").filter(slice=gate.slice, metric=gate.metric)
    else:
        rows = _rows_of_topic(gate, config.rename(gate.topic), scan)
    found = rows.select(*_KEY, "value", "articles").collect().rows()
    return {Place(model, slice_value): Reading(*reading) for model, slice_value, *reading in found}


def _rows_of_topic(gate: Gate, topic: str, scan: Scan) -> pl.LazyFrame:
    """A row for each slice value, even without a tag of the topic, if the run has that topic."""
    assert gate.metric
    column = gate.metric.removeprefix("micro_")
    metrics, of_topic = scan("metrics"), scan("topic_metrics").filter(topic=topic)
    places = metrics.filter(slice=gate.slice).select(_KEY).unique()
    places = places.join(of_topic, on="model", how="semi")
    if column in AREAS:  # only ranked models have these
        places = places.join(metrics.filter(metric="micro_roc_auc"), on="model", how="semi")
    value = _WEIGHTED.get(column, pl.col(column))
    values = of_topic.filter(slice=gate.slice).select(*_KEY, value=value, articles="support")
    zero_if_absent = ["articles", "value"] if column in _COUNTED else ["articles"]
    rows = places.join(values, on=_KEY, how="left")
    return rows.with_columns(pl.col(zero_if_absent).fill_null(0))
