"""Each topic's own numbers."""

import polars as pl

from tagscore.configs.model import Config, Costs
from tagscore.metrics.intervals import effective_size, wilson
from tagscore.metrics.metric import fn, fp, ratio, squared, tp, weighted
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
    """From the sums of `topic_counts`, the two costs, the topic's `cells` and `widening`.

    Whole numbers count rows, so they are set aside while the others are worked out with weights.
    """
    numbers = {name: ratio(*RATIOS[name]) for name in ("precision", "recall", "f1")}
    for name, errors in (("precision", "fp"), ("recall", "fn")):
        trials = effective_size(RATIOS[name][1], squared("tp") + squared(errors))
        trials /= pl.col("widening")
        numbers[f"{name}_lower"], numbers[f"{name}_upper"] = wilson(numbers[name], trials)
    return (
        counts.with_columns(
            tn=pl.col("cells") - tp - fp - fn, support=tp + fn, rows=pl.struct(tp, fp, fn)
        )
        .with_columns(weighted("tp", "fp", "fn"))
        .with_columns(cost=COST, **numbers)
        .with_columns(pl.col("rows").struct.unnest())
    )
