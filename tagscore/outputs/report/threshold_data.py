"""What the page carries about scores: curves, advice, operating points and calibration."""

import polars as pl

from tagscore.inputs.side_tables.thresholds import DEFAULT_THRESHOLD
from tagscore.outputs.published import SHOWN_COUNTS, Published
from tagscore.outputs.report.excerpts import Excerpt, excerpt
from tagscore.outputs.report.topic_data import by_number, numbered

_CURVES = 3000  # of all models together
_MOST_POINTS = 100  # of a curve

_POINT = ["min_precision", "threshold", "recall", "safe_threshold", "safe_recall"]


def describe(run: Published, topics: pl.DataFrame) -> dict[str, Excerpt]:
    """All but the curves themselves."""
    with_a_curve = _with_a_curve(run, topics)
    points = run.scan("operating_points").select("model", "topic", *_POINT)
    calibration = run.scan("calibration").drop("run_id", "name", "as_of").collect()
    return {
        "advice": excerpt(_overall_advice(run), 20_000),
        "topicAdvice": excerpt(by_number(run, _topic_advice(run), with_a_curve), 150_000),
        "points": excerpt(by_number(run, points, with_a_curve), 300_000),
        "calibration": excerpt(numbered(run, calibration), 20_000),
    }


def _with_a_curve(run: Published, topics: pl.DataFrame) -> pl.DataFrame:
    return topics.head(_CURVES // max(1, len(run.models)))


def _overall_advice(run: Published) -> pl.DataFrame:
    """A row for each scored model."""
    with_a_gain = run.findings.filter(code="better_threshold")["model"].to_list()
    rows = _thresholds(run).filter(pl.col("topic").is_null())
    rows = rows.select(
        *("model", "present", "advised", "objective", "isByTopic", "wasByTopic"),
        before="held_out_present",
        after=pl.when("isByTopic").then("held_out_tuned").otherwise("held_out_global"),
        isAdvised=pl.col("model").is_in(with_a_gain),
    )
    return numbered(run, rows.collect())


def _topic_advice(run: Published) -> pl.LazyFrame:
    """With the topic's counts at its advised threshold."""
    counts = run.scan("threshold_curve").select(
        "model", "topic", advised="threshold", **SHOWN_COUNTS
    )
    rows = _thresholds(run).join(counts, on=["model", "topic", "advised"])
    is_own = pl.col("isByTopic") & pl.col("tuned_threshold").is_not_null()
    return rows.select("model", "topic", "present", "advised", *SHOWN_COUNTS, isOwn=is_own)


def _thresholds(run: Published) -> pl.LazyFrame:
    """An older run did not publish the present threshold, but its config may tell it."""
    from_config = {
        model: DEFAULT_THRESHOLD if spec.threshold is None else spec.threshold
        for model, spec in run.config.predictions.items()
        if not spec.thresholds
    }
    present = pl.col("model").replace_strict(from_config, default=None, return_dtype=pl.Float64)
    return run.scan("thresholds").with_columns(
        advised="threshold",
        present=pl.coalesce("present_threshold", present),
        isByTopic=pl.n_unique("threshold").over("model") > 1,
        wasByTopic=pl.n_unique("present_threshold").over("model") > 1,
    )


def curves(run: Published, topics: pl.DataFrame, most_bytes: int) -> Excerpt:
    """A row per curve, with lists. A point is left out if it repeats the one before and after."""
    counts = run.scan("threshold_curve").select("model", "topic", "threshold", **SHOWN_COUNTS)
    points = by_number(run, counts, _with_a_curve(run, topics)).sort("topic", "model", "threshold")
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
    rows = points.group_by("model", "topic", maintain_order=True).agg(
        "threshold", amounts, support=(pl.col("tp") + pl.col("fn")).first()
    )
    in_all = counts.select(pl.struct("model", "topic").n_unique()).collect().item()
    return excerpt(rows, most_bytes, of=in_all)
