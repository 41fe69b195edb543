"""The table `timeline`: a few metrics by the articles' own dates, for each day, week and month."""

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED
from tagscore.metrics import intervals, scorecard
from tagscore.metrics.catalog import catalog
from tagscore.metrics.metric import Metric, fp, weighted
from tagscore.metrics.scorecard import StateSums
from tagscore.results import columns
from tagscore.results.columns import DATE, NUMBER, TEXT, WHOLE
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import Table
from tagscore.states.catalog import DAILY_SHAPES, SHAPES
from tagscore.states.merge.totals import Totals, slice_sizes

_METRICS = (
    *("micro_precision", "micro_recall", "micro_f1", "subset_accuracy", "hamming_loss"),
    *("true_cardinality", "tagged_share", "predicted_cardinality"),
)
# Each period as Polars writes it, and how many of them the table has.
_PERIODS = {"day": ("1d", 90), "week": ("1w", 104), "month": ("1mo", None)}


def _draw_timeline(
    config: Config, inputs: Inputs, totals: Totals, scored: Scored, daily: pl.LazyFrame
) -> pl.DataFrame | None:
    """Metrics that need no truth are of all watched articles, and take no weights or mask."""
    if not config.timeline:
        return None
    calendar = inputs.calendar
    first_day = totals.tallies.watched(calendar.watched).articles_by_day[DAY][0]
    metrics = [metric for metric in catalog(config) if metric.name in _METRICS]

    judged = daily.filter(pl.col(DAY) <= calendar.judged.last, status=JUDGED)
    filled = (judged if config.truth else daily).select(pl.col(DAY).unique()).collect()[DAY]
    periods = _list_periods(Days(first_day, calendar.watched.last), filled)
    # These need no listed cells, and one keeps them from being null under a mask.
    watched = daily.with_columns(
        **dict.fromkeys(DAILY_SHAPES.weighted_sums, "articles"),
        fp=fp + pl.col("unverified"),
        listed=1,
    )
    scores = [
        _score_periods(shapes, periods, chosen, scored)
        for shapes, needs_truth in ((judged, True), (watched, False))
        if (chosen := [metric for metric in metrics if metric.needs_truth == needs_truth])
    ]

    rows = pl.DataFrame({"model": list(config.predictions)})
    rows = rows.join(
        periods.drop(DAY).unique(maintain_order=True), how="cross", maintain_order="left_right"
    )
    names = pl.DataFrame({"metric": [metric.name for metric in metrics]})
    rows = rows.join(names, how="cross", maintain_order="left_right")
    rows = rows.join(pl.concat(scores), on=rows.columns, how="left", maintain_order="left")
    return rows.with_columns(pl.col("articles").fill_null(0))


def _list_periods(days: Days, filled: pl.Series) -> pl.DataFrame:
    """One row per day and period that the table has it in: day, period, first_day.

    It has the last periods, and the last that have a `filled` day, which may lie further back.
    """
    every_day = pl.date_range(days.first, days.last, eager=True).to_frame(DAY)
    tables = []
    for period, (length, most) in _PERIODS.items():
        rows = every_day.with_columns(
            period=pl.lit(period), first_day=pl.col(DAY).dt.truncate(length)
        )
        if most:
            starts = (each.dt.truncate(length).unique().top_k(most) for each in (rows[DAY], filled))
            rows = rows.filter(pl.col("first_day").is_in(pl.concat(starts).implode()))
        tables.append(rows)
    return pl.concat(tables)


def _score_periods(
    daily: pl.LazyFrame, periods: pl.DataFrame, metrics: list[Metric], scored: Scored
) -> pl.DataFrame:
    """Periods are scored as slice values are, and so get the same formulas and intervals."""
    as_slices = periods.select(DAY, slice="period", slice_value=pl.col("first_day").cast(TEXT))
    shapes = (
        daily.join(as_slices.lazy(), on=DAY)
        .group_by("model", "slice", "slice_value", *SHAPES.keys)
        .agg(pl.sum("articles"), pl.col(*SHAPES.weighted_sums).cast(NUMBER).sum())
        .collect()
        .lazy()
    )
    assert SHAPES.without_predictions
    sums = StateSums(shapes.with_columns(weighted("articles")), SHAPES.without_predictions)
    scores = scorecard.score({SHAPES.name: sums}, slice_sizes([shapes]), metrics, scored.scoring)
    if scored.scoring.config.cluster:
        whole = scored.metrics.filter(slice=ALL).select("model", "metric", "widening")
        scores = scores.drop("widening").join(whole, on=["model", "metric"], how="left")
        scores = scores.with_columns(pl.col("variance") * pl.col("widening"))
        scores = scores.with_columns(intervals.around_value())
    return scores.select(
        *("model", "metric", "value", "lower", "upper", "articles"),
        period="slice",
        first_day=pl.col("slice_value").str.to_date("%Y-%m-%d"),
    )


TIMELINE = Table(
    name="timeline",
    key={
        **columns.MODEL,
        "period": (
            TEXT,
            "`day` (the last 90, and the last 90 with judged articles), `week` (104 likewise) or "
            "`month` (all).",
        ),
        "first_day": (DATE, "Of the period. A week starts on Monday."),
        **columns.METRIC,
    },
    values={
        "value": (NUMBER, "Null if the period has no articles."),
        **columns.interval(),
        "articles": (WHOLE, "The judged ones; for a metric that needs no truth, the watched ones."),
    },
    reads=(Config, Inputs, Totals, scored_sums, DAILY_SHAPES),
    derive=_draw_timeline,
)
