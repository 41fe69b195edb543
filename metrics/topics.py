"""Each topic's own numbers."""

import polars as pl

from tagscore.configs.model import Config, Costs
from tagscore.metrics.intervals import wilson
from tagscore.metrics.metric import articles, fn, fp, ratio, tp
from tagscore.metrics.sets import COST, SCORES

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
        given = [(config.rename(topic), getattr(it, kind)) for topic, it in costs.topics.items()]
        own = {topic: cost for topic, cost in given if cost is not None}
        cost = pl.lit(getattr(costs, kind), pl.Float64)
        if own:
            cost = pl.col("topic").replace_strict(own, default=cost, return_dtype=pl.Float64)
        columns.append(cost.alias(f"{kind}_cost"))
    return columns


def score_topics(counts: pl.LazyFrame) -> pl.LazyFrame:
    """From tp, fp, fn, the two costs and the slice value's articles."""
    columns = {name: ratio(*SCORES[name]) for name in ("precision", "recall", "f1")}
    for name in ("precision", "recall"):
        columns[f"{name}_lower"], columns[f"{name}_upper"] = wilson(columns[name], SCORES[name][1])
    return counts.with_columns(tn=articles - tp - fp - fn, support=tp + fn, cost=COST, **columns)
