"""Runs the product's monitor on a synthetic newsroom, from daily sums and without any files."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from benchmarks.faults import Tables
from benchmarks.newsroom import SLICES, date_of
from tagscore.configs.load import load_config
from tagscore.inputs.days import Calendar
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED
from tagscore.results.incidents.earlier import LastSearch
from tagscore.results.incidents.incident import Incident
from tagscore.results.incidents.monitor import DailySums, Monitor
from tagscore.results.incidents.tables import as_row

_OUTCOMES = ("tp", "fp", "fn")
_PLACE = ("model", DAY, "status", "slice", "slice_value")
Day = list[pl.DataFrame]  # the sums of `daily_tags`, `daily_sizes` and `daily_shapes`


def count_day(tables: Tables, day: int, models: Iterable[str], has_truth: bool = True) -> Day:
    truth = tables["truth"].with_columns(is_true=True).filter(has_truth)
    by_model = [_count_model(tables, truth, day, model) for model in models]
    return [pl.concat(frames) for frames in zip(*by_model, strict=True)]


def _count_model(tables: Tables, truth: pl.DataFrame, day: int, model: str) -> Day:
    given = (
        tables[model].filter(pl.col("score") >= 0.5).select("article_id", "topic", is_given=True)
    )
    cells = truth.join(given.unique(), on=["article_id", "topic"], how="full", coalesce=True)
    true, is_given = pl.col("is_true").fill_null(False), pl.col("is_given").fill_null(False)
    cells = cells.select("article_id", "topic", tp=true & is_given, fp=~true, fn=~is_given)
    places = tables["articles"].with_columns(all=pl.lit("all"))
    places = places.unpivot(index="article_id", variable_name="slice", value_name="slice_value")
    places = places.with_columns(
        pl.lit(date_of(day)).alias(DAY), model=pl.lit(model), status=pl.lit(JUDGED)
    )

    tags = places.join(cells, on="article_id").group_by(*_PLACE, "topic").agg(pl.sum(*_OUTCOMES))
    is_labelled = pl.col("article_id").is_in(truth["article_id"].implode())
    sizes = places.group_by(_PLACE).agg(articles=pl.len(), labelled=is_labelled.sum())
    outcomes = cells.group_by("article_id").agg(pl.sum(*_OUTCOMES))
    shapes = places.filter(slice="all").join(outcomes, on="article_id", how="left").fill_null(0)
    shapes = shapes.group_by(*_PLACE, *_OUTCOMES).agg(articles=pl.len(), unverified=0)
    return [
        _unweighted(tags.with_columns(unverified=0), *_OUTCOMES),
        *(_unweighted(each, "articles") for each in (sizes, shapes)),
    ]


def _unweighted(rows: pl.DataFrame, *sums: str) -> pl.DataFrame:
    rows = rows.cast({pl.UInt32: pl.Int64})
    kinds = ("estimated", "squared")
    return rows.with_columns(
        pl.col(sums).cast(pl.Float64).name.prefix(f"{kind}_") for kind in kinds
    )


@dataclass
class Nights:
    """One after the other, each of which takes over the incidents of the last."""

    models: tuple[str, ...]
    has_truth: bool = True
    days: list[Day] = field(default_factory=list)  # from the first
    incidents: list[Incident] = field(default_factory=list)

    def after(self, days: int) -> "Nights":
        """Those that would follow its first days, if no run had been made before."""
        return Nights(self.models, self.has_truth, self.days[:days])

    def add(self, tables: Tables) -> None:
        self.days.append(count_day(tables, len(self.days), self.models, self.has_truth))

    def run(self) -> list[Incident]:
        """For the last day. Returns the incidents that it opened, the likeliest cause first."""
        config = load_config(
            truth="-" if self.has_truth else None,
            predictions=dict.fromkeys(self.models, "-"),
            articles="-",
            slices=list(SLICES),
            dates={"lag_days": 1},
        )
        as_of, earlier = date_of(len(self.days)), list(map(as_row, self.incidents))
        last_search = LastSearch(as_of=date_of(len(self.days) - 1), incidents=earlier)
        calendar = Calendar.of(config, as_of, last_search.look_back)
        assert calendar.monitored
        monitored = (calendar.monitored.last - calendar.monitored.first).days + 1
        tags, sizes, shapes = zip(*self.days, strict=True)
        all_days = (tags[-monitored:], sizes[-monitored:], shapes, tags)
        sums = DailySums(*(pl.concat(frames).lazy() for frames in all_days))
        self.incidents = Monitor(config, calendar, None, sums).watch(earlier).incidents
        return [each for each in self.incidents if each.opened_on == calendar.as_of]
