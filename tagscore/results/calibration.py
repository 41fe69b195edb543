"""The table `calibration`: of the tags with some score, how many are true."""

import polars as pl

from tagscore.metrics.calibration import BINS, OUTSIDE, UNSCORED
from tagscore.metrics.metric import estimated, ratio
from tagscore.results import columns
from tagscore.results.columns import NUMBER, WHOLE
from tagscore.results.table import Table
from tagscore.states.catalog import SCORE_BINS


def _list_bins(sums: pl.LazyFrame) -> pl.LazyFrame:
    """All ten, for each model that scores any cell and gives only scores from 0 to 1."""
    number = pl.col("bin")
    scored = sums.filter(number != UNSCORED, estimated("tags") > 0)
    models = scored.group_by("model").agg(are_probabilities=(number != OUTSIDE).all())
    bins = pl.LazyFrame({"bin": range(1, BINS + 1)})
    rows = models.filter("are_probabilities").join(bins, how="cross")
    rows = rows.join(sums.cast({"bin": WHOLE}), on=["model", "bin"], how="left")
    return rows.sort("model", "bin").with_columns(
        pl.col("tags").fill_null(0),
        score_from=((number - 1) / BINS).round(1),
        score_to=(number / BINS).round(1),
        mean_score=ratio(estimated("scores"), estimated("tags")),
        true_share=ratio(estimated("true_tags"), estimated("tags")),
    )


CALIBRATION = Table(
    name="calibration",
    key={**columns.MODEL, "bin": (WHOLE, "From 1 to 10.")},
    values={
        "score_from": (NUMBER, "The lowest score that the bin takes."),
        "score_to": (NUMBER, "Where the next one starts. The last bin takes 1 too."),
        "tags": (WHOLE, "The scored pairs in it, whatever the threshold."),
        "mean_score": (NUMBER, "Null if there are none."),
        "true_share": (NUMBER, "Of those pairs. For probabilities, it is near `mean_score`."),
    },
    reads=(SCORE_BINS,),
    derive=_list_bins,
)
