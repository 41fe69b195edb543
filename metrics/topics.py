"""Each topic's own numbers."""

import polars as pl

from tagscore.configs.model import Config, Costs
from tagscore.metrics.intervals import wilson
from tagscore.metrics.metric import articles, fn, fp, ratio, tp
from tagscore.metrics.sets import COST, RATIOS

# What a gate on one topic may use, and whether higher is better.
DIRECTIONS = {
    **dict.fromkeys(["precision", "recall", "f1", "average_precision", "roc_auc"], True),
    **dict.fromkeys(["tp", "support"], True),
    **dict.fromkeys(["fp", "fn", "cost"], False),
}


def topic_costs(config: Config) -> list[pl.Expr]:
    """The columns invented_cost and missed_cost, from the column topic."""
    costs, columns = config.costs or Costs(), []
    for kind in ("invented", "missed"):
        by_topic = {
            config.rename(topic): getattr(given, kind)
            for topic, given in costs.topics.items()
            if getattr(given, kind) is not None
        }
        cost = pl.lit(getattr(costs, kind), pl.Float64)
        if by_topic:
            cost = pl.col("topic").replace_strict(by_topic, default=cost, return_dtype=pl.Float64)
        columns.append(cost.alias(f"{kind}_cost"))
    return columns


def score_topics(counts: pl.LazyFrame) -> pl.LazyFrame:
    """From tp, fp, fn, the two costs and the slice value's articles."""
    columns = {name: ratio(*RATIOS[name]) for name in ("precision", "recall", "f1")}
    for name in ("precision", "recall"):
        columns[f"{name}_lower"], columns[f"{name}_upper"] = wilson(columns[name], RATIOS[name][1])
    return counts.with_columns(tn=articles - tp - fp - fn, support=tp + fn, cost=COST, **columns)
