"""What lies behind a fall in all articles: more of them untagged, or another number of tags."""

import math
from dataclasses import dataclass
from datetime import date

import polars as pl

from tagscore.inputs.days import BASELINE_DAYS, Days
from tagscore.inputs.rows import DAY
from tagscore.metrics.metric import articles, fp, tp
from tagscore.results.shifts.series import Measure
from tagscore.results.words import number, percent

_FEWEST_USUAL_DAYS = 3
_LEAST_CHANGE = 0.05  # in tags per article, as a share of the usual number
_LEAST_STRENGTH = 4  # in standard deviations


@dataclass(frozen=True)
class Symptoms:
    shapes: pl.LazyFrame  # the sums of `daily_shapes`

    def explain(self, model: str, metric: str, days: Days, since: date) -> str | None:
        """Why that metric is worse on those days than before `since`, without a full stop."""
        given = tp + fp + pl.col("unverified")
        sums = {"untagged": articles * (given == 0), "tags": articles * given}
        shapes = self.shapes.filter(model=model).select(DAY, "articles", **sums)
        rows = shapes.group_by(DAY).sum().sort(DAY).collect()
        before = rows.filter(pl.col(DAY) < since)
        now = rows.filter(days.include(rows[DAY])).drop(DAY).sum()
        size = now["articles"].item()
        if before.height < _FEWEST_USUAL_DAYS or not size:
            return None

        rates = pl.col(*sums) / articles
        untagged, tags = now.select(rates).row()
        usually_untagged, usual_tags = before.tail(BASELINE_DAYS).select(rates.median()).row()
        noise = math.sqrt(max(tags, usual_tags) / size)
        if abs(tags - usual_tags) <= max(_LEAST_CHANGE * usual_tags, _LEAST_STRENGTH * noise):
            return None
        if ("recall" if tags > usual_tags else "precision") in metric:
            return None  # more tags cannot lower recall, and fewer need not lower precision
        lost_by_untagged = (untagged - usually_untagged) / (1 - usually_untagged or 1) * usual_tags
        if lost_by_untagged > (usual_tags - tags) / 2 > 0:
            usually = percent(usually_untagged)
            return f"{percent(untagged)} of the articles got no tag, usually {usually}"
        if metric == Measure.TAGS:
            return None  # it would be the same in other words
        return f"articles got {number(tags)} tags each, usually {number(usual_tags)}"
