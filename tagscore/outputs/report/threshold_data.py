"""What the page carries about scores: curves, advice, operating points and calibration."""

import polars as pl

from tagscore.inputs.side_tables.thresholds import DEFAULT_THRESHOLD
from tagscore.outputs.published import SHOWN_COUNTS, Published
from tagscore.outputs.report.excerpts import Excerpt, excerpt
from tagscore.outputs.report.topic_data import by_number, numbered

_CURVES = 1500  # of all models together
_MOST_POINTS = 100  # of a curve

_POINT = ["min_precision", "threshold", "recall", "safe_threshold", "safe_recall"]


def describe(run: Published, topics: pl.DataFrame) -> dict[str, Excerpt]:
    with_a_curve = topics.head(_CURVES // max(1, len(run.models)))
    points = run.scan("operating_points").select("model", "topic", *_POINT)
    calibration = run.scan("calibration").drop("run_id", "name", "as_of").collect()
    return {
        "curves": _curves(run, with_a_curve),
        "advice": excerpt(by_number(run, _advice(run), topics), 120_000),
        "points": excerpt(by_number(run, points, with_a_curve), 120_000),
        "calibration": excerpt(numbered(run, calibration), 20_000),
    }


def _advice(run: Published) -> pl.LazyFrame:
    """An older run did not publish the present threshold, but its config may tell it."""
    from_config = {
        model: DEFAULT_THRESHOLD if spec.threshold is None else spec.threshold
        for model, spec in run.config.predictions.items()
        if not spec.thresholds
    }
    present = pl.col("model").replace_strict(from_config, default=None, return_dtype=pl.Float64)
    return run.scan("thresholds").select(
        "model", "topic", advised="threshold", present=pl.coalesce("present_threshold", present)
    )


def _curves(run: Published, topics: pl.DataFrame) -> Excerpt:
    """A row per curve, with lists. A point is left out if it repeats the one before and after."""
    counts = run.scan("threshold_curve").select("model", "topic", "threshold", **SHOWN_COUNTS)
    points = by_number(run, counts, topics).sort("topic", "model", "threshold")
    tags = pl.col("tp") + pl.col("fp")
    is_corner = tags.ne_missing(tags.shift(1)) | tags.ne_missing(tags.shift(-1))
    is_on_the_grid = pl.int_range(pl.len()) % (1 + (pl.len() - 1) // _MOST_POINTS) == 0
    points = points.filter(is_on_the_grid.over("model", "topic")).filter(
        is_corner.over("model", "topic")
    )
    is_whole = (points["tp"] % 1 == 0).all() and (points["fp"] % 1 == 0).all()
    amounts = (
        pl.col("tp", "fp").cast(pl.Int64) if is_whole else pl.col("tp", "fp").round_sig_figs(6)
    )
    curves = points.group_by("model", "topic", maintain_order=True).agg(
        "threshold", amounts, support=(pl.col("tp") + pl.col("fn")).first()
    )
    in_all = counts.select(pl.struct("model", "topic").n_unique()).collect().item()
    return excerpt(curves, 500_000, of=in_all)
