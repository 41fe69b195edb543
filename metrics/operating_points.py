"""The lowest thresholds that reach a precision: on these articles, and safely on new ones."""

import polars as pl

from tagscore.metrics.intervals import ONE_SIDED_Z, effective_size, wilson
from tagscore.metrics.metric import ratio, squared, weighted
from tagscore.metrics.sets import RATIOS

_ROUNDING = 1e-12


def operating_points(
    curves: pl.LazyFrame, targets: list[float], usual_weight: float, widening: float = 1
) -> pl.LazyFrame:
    """One row per topic and target, from points with the columns of `thresholds.curve`.

    The lowest threshold with a precision is one where the sample was lucky, so new articles often
    fall short of it. The safe threshold asks the same of the precision's lower bound.

    `usual_weight` is the articles' sum of squared weights over their sum of weights. Tags count as
    no more draws than that makes them, since heavy articles may be absent from them by chance.
    Clusters make them fewer still, by `widening`.
    """
    precision, recall = (ratio(*RATIOS[name]) for name in ("precision", "recall"))
    tags = RATIOS["precision"][1]
    trials = effective_size(tags, squared("tp") + squared("fp")).clip(None, tags / usual_weight)
    bound, _ = wilson(precision, trials / widening, ONE_SIDED_Z)
    points = curves.with_columns(weighted("tp", "fp", "fn"))
    points = points.select("topic", "threshold", precision=precision, recall=recall, bound=bound)
    points = points.fill_nan(None).collect().lazy()

    def lowest_reaching(column: str, target: float) -> pl.LazyFrame:
        reaching = points.filter(pl.col(column) >= target - _ROUNDING).sort("threshold")
        return reaching.unique("topic", keep="first")

    tables = []
    for target in sorted(set(targets)):
        plain = lowest_reaching("precision", target).drop("bound")
        safe = lowest_reaching("bound", target)
        safe = safe.select("topic", safe_threshold="threshold", safe_recall="recall")
        rows = points.select("topic").unique().with_columns(min_precision=target)
        for found in (plain, safe):
            rows = rows.join(found, on="topic", how="left", nulls_equal=True)
        tables.append(rows)
    return pl.concat(tables).sort("topic", "min_precision")
