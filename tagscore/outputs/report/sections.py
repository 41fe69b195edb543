"""What each section of the report shows, within bounds that keep the page small and quick."""

from itertools import islice

import polars as pl

from tagscore.configs.model import ALL, RECENT
from tagscore.metrics.metric import ratio
from tagscore.metrics.sets import SCORES
from tagscore.outputs.draft import Draft
from tagscore.outputs.report import charts
from tagscore.outputs.report.charts import Chart
from tagscore.outputs.store import StoredRun, history
from tagscore.outputs.summary import HEADLINES, TOPIC_LABEL, Grid, topic_gains
from tagscore.results.words import number

MOST_MODELS = 3  # with charts of their own
MOST_SLICES = 4
_DATES = 60
_POINTS = 400
_SLICE_VALUES = 15
_BAND = ["value", "lower", "upper"]


def _short(text: pl.Expr) -> pl.Expr:
    return text.str.head(120)


def _models(draft: Draft) -> list[str]:
    return list(draft.run.config.predictions)


def trends(draft: Draft) -> list[Chart]:
    dates = draft.run.config.dates
    parts = {ALL: "Micro F1 on the whole archive"}
    if dates and dates.recent:
        days = min(dates.recent)
        span = "the last day" if days == 1 else f"the last {days} days"
        parts = {f"last_{days}d": f"Micro F1 on {span}"} | parts
    wanted = pl.col("slice").is_in([ALL, RECENT]) & pl.col("model").is_in(_models(draft))
    runs: list[Draft | StoredRun] = [draft, *islice(history(draft.run), _DATES - 1)]
    rows = pl.concat(
        run.scan("metrics")
        .filter(wanted, metric="micro_f1")
        .select("as_of", "model", "slice_value", *_BAND)
        for run in runs
    ).collect()
    return [
        charts.trend(title, points, _models(draft))
        for part, title in parts.items()
        if (points := rows.filter(slice_value=part))["as_of"].n_unique() > 1
    ]


def comparisons(draft: Draft) -> list[Chart]:
    config = draft.run.config
    others = [model for model in config.predictions if model != config.reference]
    if not others:
        return []
    titles = draft.scan("metric_catalog").select("metric", label="title")
    shown = pl.col("metric").is_in([*HEADLINES, "samples_f1"]) & pl.col("higher_is_better")
    rows = draft.whole("comparisons").filter(shown).join(titles, on="metric").sort("label")
    rows = rows.select("label", "model", "lower", "upper", value="difference")
    note = "Right of the line is better. Where the 95% interval crosses it, the gap may be noise."
    drawn = [
        charts.intervals(
            f"Difference from {config.reference}", rows.collect(), _models(draft), note, zero=True
        )
    ]
    for model in others[:MOST_MODELS]:
        gains = topic_gains(draft, model).with_columns(_short(pl.col("label"))).collect()
        if gains.height:
            ends = gains if gains.height <= 10 else pl.concat([gains.head(5), gains.tail(5)])
            unit = f"{'Cost' if config.costs else 'Errors'} saved against {config.reference}"
            drawn.append(charts.gains(f"Where {model} gains and loses most", ends, unit))
    return drawn


def precision_recall(draft: Draft) -> list[Chart]:
    topics = draft.whole("topic_metrics").drop_nulls(["precision", "recall"])
    total = topics.select(pl.len()).collect().item()
    rows = topics.sort(-pl.col("support"), "topic", "model").head(_POINTS)
    rows = rows.select("model", "precision", "recall", "support", label=_short(TOPIC_LABEL))
    note = "A circle is a topic that is both true and predicted somewhere, sized by its true tags."
    note += f" The {_POINTS} largest of {total:,} are drawn." * (total > _POINTS)
    return [charts.precision_recall(rows.collect(), _models(draft), note)] if total else []


def slices(draft: Draft) -> list[Chart]:
    drawn = []
    for name in islice(draft.run.config.crosses, MOST_SLICES):
        rows = draft.scan("metrics").filter(slice=name, metric="micro_f1").collect()
        sizes = rows.group_by("slice_value").agg(pl.col("articles").first())
        kept = sizes.sort(-pl.col("articles"), "slice_value")["slice_value"].head(_SLICE_VALUES)
        rows = rows.filter(pl.col("slice_value").is_in(kept.implode())).sort("slice_value", "model")
        note = "Lines are 95% intervals; a value with few articles has none."
        if len(kept) < sizes.height:
            note += f" The {len(kept)} largest of {sizes.height:,} values are drawn."
        rows = rows.select("model", *_BAND, label=_short(pl.col("slice_value")))
        drawn.append(
            charts.intervals(f"Micro F1 by {name}", rows, _models(draft), note, zero=False)
        )
    return drawn


def threshold_curves(draft: Draft) -> list[Chart]:
    overall = pl.col("topic").is_null()
    advice = draft.scan("thresholds").filter(overall).select("model", "threshold").collect()
    lines = {name.capitalize(): ratio(*SCORES[name]) for name in ("f1", "precision", "recall")}
    drawn = []
    for model, threshold in advice.head(MOST_MODELS).rows():
        points = (
            draft.scan("threshold_curve").filter(overall, model=model).select("threshold", **lines)
        )
        rows = points.unpivot(index="threshold", variable_name="metric").collect()
        drawn.append(
            charts.threshold_curve(model, rows, f"The best single threshold is {threshold:g}.")
        )
    return drawn


def imbalance(draft: Draft) -> list[Chart]:
    used = draft.scan("topic_traits").filter(pl.col("articles") > 0, source="truth")
    rows = used.select(pl.col("articles").sort(descending=True)).with_row_index("rank", 1).collect()
    return (
        [charts.frequencies(rows.gather_every(rows.height // _POINTS + 1))] if len(rows) > 1 else []
    )


def traits(draft: Draft) -> Grid:
    titles = {
        "cardinality": "Topics per article",
        "empty_articles": "Articles without a topic",
        "labelsets": "Different sets of topics",
        "mean_ir": "Mean imbalance (MeanIR)",
        "max_ir": "Commonest topic over rarest",
        "scumble": "Rare with common topics (SCUMBLE)",
    }
    table = draft.scan("traits").collect()
    rows = [
        [title, *map(number, table.filter(trait=name)["value"])] for name, title in titles.items()
    ]
    return Grid(["", *table["source"].unique(maintain_order=True)], rows if table.height else [])


def confusions(draft: Draft) -> Grid:
    names = [_short(pl.coalesce(f"{side}_name", side)) for side in ("missed", "invented")]
    worst = (
        draft.scan("confusions").sort(-pl.col("articles"), "model", "missed", "invented").head(8)
    )
    rows = worst.select("model", *names, "articles").collect().rows()
    return Grid(
        ["Model", "Missed", "Invented", "Articles"], [[*it[:3], f"{it[3]:,}"] for it in rows], 3
    )
