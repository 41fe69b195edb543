"""What each section of the report shows, within bounds that keep the page small and quick."""

from itertools import islice

import polars as pl

from tagscore.configs.model import ALL, TRUTH, Config
from tagscore.metrics.metric import ratio, weighted
from tagscore.metrics.sets import RATIOS
from tagscore.outputs.comparison import TOPIC_LABEL, models_judged_alike, topic_gains
from tagscore.outputs.report import charts
from tagscore.outputs.report.charts import Chart
from tagscore.outputs.store import StoredRun
from tagscore.outputs.summary import ESTIMATED_COUNTS, HEADLINES, Grid
from tagscore.results.history import History, PastRun

MOST_MODELS = 3  # with charts of their own
MOST_SLICES = 4
_DATES = 60
_MONTHS_OF_DAYS = 4  # that the timeline's days may reach into
_POINTS = 400
_SLICE_VALUES = 15
_CONFUSIONS = 8
_BAND = ["value", "lower", "upper"]


def _short(text: pl.Expr) -> pl.Expr:
    return text.str.head(120)


def trends(run: StoredRun, config: Config, history: History) -> list[Chart]:
    """By the articles' own dates, and from run to run."""
    models = list(config.predictions)
    rows = run.scan("timeline").filter(metric="micro_f1").drop_nulls("value")
    timeline = rows.select("period", "model", *_BAND, day="first_day").collect()
    lines = {"Micro F1 by the articles' day": timeline.filter(period="day")}
    months = timeline.filter(period="month")
    if months["day"].n_unique() > _MONTHS_OF_DAYS:
        lines["Micro F1 by the articles' month"] = months

    runs: list[PastRun] = [run, *islice(history.earlier_dates(), _DATES - 1)]
    totals = pl.concat(past.scan("metrics").filter(slice=ALL, metric="micro_f1") for past in runs)
    totals = totals.filter(pl.col("model").is_in(models)).select("model", *_BAND, day="as_of")
    lines["Micro F1 on the whole archive, run by run"] = totals.collect()
    return [
        charts.trend(title, points, models)
        for title, points in lines.items()
        if config.truth and points["day"].n_unique() > 1
    ]


def comparisons(run: StoredRun, config: Config) -> list[Chart]:
    titles = run.scan("metric_catalog").select("metric", label="title")
    shown = pl.col("metric").is_in([*HEADLINES, "samples_f1"]) & pl.col("higher_is_better")
    rows = run.unsliced("comparisons").filter(shown, pl.col("doubt").is_null())
    rows = rows.join(titles, on="metric").sort("label")
    differences = rows.select("label", "model", "lower", "upper", value="difference").collect()
    if differences.is_empty():
        return []
    models, reference, alike = list(config.predictions), config.reference, models_judged_alike(run)
    note = "Right of the line is better. Where the 95% interval crosses it, the gap may be noise."
    if set(differences["model"]) - alike:
        note += " Two models are compared on the articles that both cover."
    drawn = [charts.intervals(f"Difference from {reference}", differences, models, note, zero=True)]
    for model in [model for model in models if model in alike][:MOST_MODELS]:
        gains = topic_gains(run, model, reference).with_columns(_short(pl.col("label"))).collect()
        if gains.height:
            ends = gains if gains.height <= 10 else pl.concat([gains.head(5), gains.tail(5)])
            unit = f"{'Cost' if config.costs else 'Errors'} saved against {reference}"
            drawn.append(charts.gains(f"Where {model} gains and loses most", ends, unit))
    return drawn


def precision_recall(run: StoredRun, config: Config) -> list[Chart]:
    topics = run.unsliced("topic_metrics").drop_nulls(["precision", "recall"])
    total = topics.select(pl.len()).collect().item()
    if not total:
        return []
    rows = (
        topics.with_columns(ESTIMATED_COUNTS)
        .sort(-pl.col("support"), "topic", "model")
        .head(_POINTS)
    )
    rows = rows.select("model", "precision", "recall", "support", label=_short(TOPIC_LABEL))
    note = "A circle is a topic that is both true and predicted somewhere, sized by its true tags."
    if total > _POINTS:
        note += f" The {_POINTS} largest of {total:,} are drawn."
    return [charts.precision_recall(rows.collect(), list(config.predictions), note)]


def slices(run: StoredRun, config: Config) -> list[Chart]:
    models, drawn = list(config.predictions), []
    for name in islice(config.crosses, MOST_SLICES):
        rows = run.scan("metrics").filter(slice=name, metric="micro_f1").collect()
        if rows.is_empty():
            continue
        sizes = rows.group_by("slice_value").agg(pl.col("articles").max())
        kept = sizes.sort(-pl.col("articles"), "slice_value")["slice_value"].head(_SLICE_VALUES)
        rows = rows.filter(pl.col("slice_value").is_in(kept.implode())).sort("slice_value", "model")
        note = "Lines are 95% intervals; a value with few articles has none."
        if len(kept) < sizes.height:
            note += f" The {len(kept)} largest of {sizes.height:,} values are drawn."
        rows = rows.select("model", *_BAND, label=_short(pl.col("slice_value")))
        drawn.append(charts.intervals(f"Micro F1 by {name}", rows, models, note, zero=False))
    return drawn


def threshold_curves(run: StoredRun) -> list[Chart]:
    overall = pl.col("topic").is_null()
    advice = run.scan("thresholds").filter(overall).select("model", "threshold").collect()
    lines = {name.capitalize(): ratio(*RATIOS[name]) for name in ("f1", "precision", "recall")}
    drawn = []
    for model, threshold in advice.head(MOST_MODELS).rows():
        points = run.scan("threshold_curve").filter(overall, model=model)
        points = points.with_columns(weighted("tp", "fp", "fn"))
        rows = points.select("threshold", **lines).unpivot(
            index="threshold", variable_name="metric"
        )
        note = f"The best single threshold is {threshold:g}."
        drawn.append(charts.threshold_curve(model, rows.collect(), note))
    return drawn


def imbalance(run: StoredRun) -> list[Chart]:
    used = run.scan("topic_traits").filter(pl.col("articles") > 0, source=TRUTH)
    rows = used.select(pl.col("articles").sort(descending=True)).with_row_index("rank", 1).collect()
    if rows.height < 2:
        return []
    return [charts.frequencies(rows.gather_every(rows.height // _POINTS + 1))]


def confusions(run: StoredRun) -> Grid:
    names = [_short(pl.coalesce(f"{side}_name", side)) for side in ("missed", "invented")]
    pairs = run.scan("confusions").sort(-pl.col("articles"), "model", "missed", "invented")
    worst = pairs.head(_CONFUSIONS).select("model", *names, "articles").collect()
    rows = [[*words, f"{articles:,}"] for *words, articles in worst.rows()]
    return Grid(["Model", "Missed", "Invented", "Articles"], rows, text_columns=3)
