"""The page's table of all metrics, with each model's difference from the reference."""

from typing import Any, NamedTuple

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import Published
from tagscore.outputs.summary import grids
from tagscore.results.words import count

Row = dict[str, Any]


class Line(NamedTuple):
    metric: Row  # of `metric_catalog`
    by_model: dict[str, Row]  # of `metrics`
    differences: dict[str, Row]  # of `comparisons`, by model
    empty_baseline: float | None  # on the articles of the model that has most


class Scorecard(NamedTuple):
    headlines: list[Line]
    others: list[Line]
    compared: list[str]  # the models that have differences
    remark: str


def describe(run: Published) -> Scorecard:
    values = run.metrics.filter(slice=ALL).sort("articles", descending=True, maintain_order=True)
    differences = run.comparisons(pl.col("slice") == ALL)
    differences = differences.filter(differences["doubt"].is_null()).drop_nulls("difference")
    by_metric = [rows.rows_by_key("metric", named=True) for rows in (values, differences)]
    lines = {}
    for metric in run.scan("metric_catalog").collect().to_dicts():
        own, compared = (
            {row["model"]: row for row in each[metric["metric"]]} for each in by_metric
        )
        baseline = next(iter(own.values()))["empty_baseline"]
        lines[metric["metric"]] = Line(metric, own, compared, baseline)
    headlines = [lines.pop(name) for name in grids.headlines(run)]
    models = [model for model in run.models if model in differences["model"]]
    return Scorecard(headlines, list(lines.values()), models, _on_unused_topics(run))


def how_unused_topics_count(run: Published) -> str:
    rule = run.config.zero_division
    return "are left out of macro F1" if rule == "skip" else f"count as {rule} in macro F1"


def _on_unused_topics(run: Published) -> str:
    unused = grids.unused_topics(run)
    if not unused:
        return ""
    return (
        f"Of the {count(run.about['topics'], 'topic')}, {unused:,} are neither true nor predicted "
        f"anywhere, as parent topics often are. They {how_unused_topics_count(run)}. Seen-topic "
        "macro F1 is without them."
    )
