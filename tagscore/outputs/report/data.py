"""The data that the page carries: the part of each table that matters most, in 3.8 MB at most."""

from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import Published
from tagscore.outputs.report import threshold_data, topic_data
from tagscore.outputs.report.excerpts import Excerpt, as_script_data, excerpt
from tagscore.outputs.report.scorecard import how_unused_topics_count
from tagscore.outputs.summary.incidents import MOST_DRAWN
from tagscore.results.history import History, PastRun
from tagscore.results.incidents.tables import INCIDENTS
from tagscore.results.words import count

_MOST_BYTES = 3_800_000
_DATES = 60  # of earlier runs
_SLICE_VALUES = 1000  # of all slices together
_BAND = ["value", "lower", "upper", "articles"]


class PageData(NamedTuple):
    json: str
    has: set[str]  # the tables that have rows
    covers: str  # which articles and days the run's numbers are of, as a sentence

    @property
    def has_time(self) -> bool:
        return bool({"timeline", "nights", "shifts"} & self.has)


def page_data(run: Published, history: History) -> PageData:
    slices, slice_sizes = _weakest_slice_values(run)
    topics = topic_data.costliest_topics(run)
    tables = {
        "timeline": _timeline(run),
        "nights": _nights(run, history),
        "shifts": _shifts(run),
        **_incidents(run),
        "slices": excerpt(slices, 200_000),
        **topic_data.describe(run, topics, slices),
        **threshold_data.describe(run, topics),
    }
    # What a topic opens to takes all the room that the other tables leave.
    room = _MOST_BYTES - len(as_script_data(tables))
    tables["curves"] = threshold_data.curves(run, topics, room // 2)
    tables["examples"] = topic_data.examples(
        run, topics, room - len(as_script_data(tables["curves"]))
    )
    settings: dict[str, Any] = {
        "models": run.models,
        "inDoubt": [run.is_in_doubt(model) for model in run.models],
        "confusionsLeftOut": topic_data.confusions_left_out(run, tables["confusions"]),
        "firstDay": str(run.about["first_day"] or ""),
        "keptPrecisions": [spec.min_precision for spec in run.config.predictions.values()],
        "isMasked": run.config.is_masked,
        "unusedTopics": how_unused_topics_count(run),
        "covers": [_covers(run, model) for model in run.models],
        "days": [_days(run, model) for model in run.models],
        "lastDay": str(run.last_judged_day),
        "windows": [name for name in slice_sizes if name not in run.plain_slices],
        "titles": run.titles,
        "sliceSizes": list(slice_sizes.items()),
        "mainMetric": _main_metric(run),
        "hasCosts": run.config.costs is not None,
        "isWeighted": bool(run.about["weighted"]),
    }
    has = {name for name, table in tables.items() if table["of"]}
    covers = f"On {count(run.about['articles'], 'article')}{_days(run, None)}."
    if any(spec.has_period for spec in run.config.predictions.values()):
        covers = " ".join(f"{model} is on {_covers(run, model)}." for model in run.models)
        covers += " A difference is on those that both cover."
    return PageData(as_script_data(settings | {"tables": tables}), has, covers)


def _main_metric(run: Published) -> str:
    return "micro_f1" if run.judges else "tagged_share"


def _covers(run: Published, model: str) -> str:
    return f"{count(run.articles_of(model), 'article')}{_days(run, model)}"


def _days(run: Published, model: str | None) -> str:
    """The words that go on after "articles". An older run knows only its last day."""
    first, last = run.about["first_day"], run.about["last_day"] or run.last_judged_day
    if model and first and last:
        spec = run.config.predictions[model]
        first, last = max(first, spec.since or first), min(last, spec.until or last)
    if first is None:
        return f", up to {last}" if last else ""
    return f", dated {first}" if first == last else f", dated {first} to {last}"


def _timeline(run: Published) -> Excerpt:
    """The newest rows come first."""
    rows = run.scan("timeline").filter(pl.col("metric") != "hamming_loss").collect()
    rows = rows.sort("first_day", descending=True, maintain_order=True)
    return excerpt(
        topic_data.numbered(run, rows.select("model", "period", "metric", "first_day", *_BAND)),
        400_000,
    )


def _nights(run: Published, history: History) -> Excerpt:
    def read(night: PastRun) -> pl.DataFrame:
        rows = night.scan("metrics").filter(slice=ALL, metric=_main_metric(run))
        return rows.select("model", *_BAND, first_day="as_of").collect()

    earlier = list(islice(history.read_earlier_dates(read), _DATES - 1))
    nights = pl.concat([read(run.stored), *earlier]).filter(pl.col("model").is_in(run.models))
    return excerpt(topic_data.numbered(run, nights if earlier else nights.clear()), 50_000)


def _shifts(run: Published) -> Excerpt:
    causes = run.scan("shifts").filter(is_echo=False).sort("position", "model")
    rows = causes.select(
        "model", "day", "slice", "slice_value", "topic", "message", "articles"
    ).collect()
    return excerpt(topic_data.numbered(run, rows), 30_000)


def _incidents(run: Published) -> dict[str, Excerpt]:
    """Their days name them by their `number`."""
    told = run.incidents.head(MOST_DRAWN)
    days = run.scan("incident_days").collect()
    days = told.select("number", *INCIDENTS.key).join(
        days, on=list(INCIDENTS.key), nulls_equal=True
    )
    shown = told.select(
        *INCIDENTS.key, "topic_name", "status", "last_day", "usual", "value", "message"
    )
    return {
        "incidents": excerpt(shown, 30_000, of=run.incidents.height),
        "incidentDays": excerpt(
            days.select("number", "day", "value", "articles").sort("number", "day"), 100_000
        ),
    }


def _weakest_slice_values(run: Published) -> tuple[pl.DataFrame, dict[str, int]]:
    """All models' rows for each slice's weakest values; and how many values each slice has."""
    rows = run.scan("metrics").filter(pl.col("slice") != ALL, metric=_main_metric(run)).collect()
    sizes = dict(rows.group_by("slice").agg(pl.n_unique("slice_value")).rows())
    rows = rows.with_columns(worst=pl.min("value").over("slice", "slice_value"))
    rows = rows.sort("worst", "slice", "slice_value", nulls_last=True)
    place = pl.col("slice_value").rle_id().over("slice")
    rows = rows.filter(place < _SLICE_VALUES // max(1, len(sizes))).sort(place, maintain_order=True)
    in_order = [*run.plain_slices, *run.config.slice_names]
    sizes = {name: sizes[name] for name in in_order if name in sizes}
    return topic_data.numbered(run, rows.select("model", "slice", "slice_value", *_BAND)), sizes
