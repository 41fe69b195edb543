"""The summary's small tables."""

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import TOPIC_LABEL, Published
from tagscore.outputs.summary.parts import Grid
from tagscore.results.words import number

DIRECTIONS = {True: "higher", False: "lower", None: ""}

_HEADLINES = [
    *("micro_f1", "micro_precision", "micro_recall", "macro_f1"),
    *("subset_accuracy", "hamming_loss", "hierarchical_f1", "verified_share"),
]
_WORST_TOPICS = 6


def headlines(run: Published) -> list[str]:
    """The metrics to show first."""
    names = list(_HEADLINES) if run.judges else ["tagged_share", "predicted_cardinality"]
    if run.judges and unused_topics(run):
        names.insert(names.index("macro_f1") + 1, "macro_seen_f1")
    if run.config.beta != 1:
        names.append("micro_fbeta")
    if run.config.costs:
        names.append("cost_per_article")
    return [name for name in names if name in run.titles]


def unused_topics(run: Published) -> int:
    """Those that are neither true nor predicted, for the model with most. They move macro F1."""
    unused = run.topics.filter(
        pl.col("f1").is_null(), pl.col("in_macro").fill_null(True), slice=ALL
    )
    unused = unused.group_by("model").len()
    return int(unused.select(pl.max("len")).collect().item() or 0)


def scorecard(run: Published) -> Grid:
    lines = {run.titles[name]: (name, ALL) for name in headlines(run)}
    if run.config.dates and lines:
        title, (metric, _) = next(iter(lines.items()))
        for window in run.config.dates.windows(run.stored.as_of):
            lines[f"{title}, {window}"] = metric, window
    rows = []
    for title, (metric, slice_value) in lines.items():
        found = run.metrics.filter(metric=metric, slice_value=slice_value)
        if found.is_empty():
            continue
        values = dict(found.select("model", "value").rows())
        # Each period has a baseline of its own, and that of the longest is shown.
        widest = found.sort("articles", descending=True, maintain_order=True)
        empty, direction = widest.select("empty_baseline", "higher_is_better").row(0)
        cells = [number(values.get(model)) for model in run.models]
        rows.append([title, *cells, number(empty), DIRECTIONS[direction]])
    return Grid(["Metric", *run.models, "Predicting nothing", "Better"], rows)


def worst_topics(run: Published) -> Grid:
    texts = {"Costliest topics" if run.config.costs else "Topics with most errors": TOPIC_LABEL}
    if len(run.models) > 1:
        texts["Model"] = pl.col("model")
    rows = []
    for model in run.models:
        topics = run.topics.filter(pl.col("cost") > 0, slice=ALL, model=model)
        worst = topics.sort(-pl.col("cost"), "topic").head(max(2, _WORST_TOPICS // len(run.models)))
        shown = worst.select(*texts.values(), "support", "fn", "fp", "f1").collect()
        for *words, true, missed, invented, f1 in shown.rows():
            rows.append([*words, *map(number, (true, missed, invented, f1))])
    counts = ["True", "Missed", "Invented"]
    if run.about["weighted"]:
        counts = [f"{title} (est.)" for title in counts]
    return Grid([*texts, *counts, "F1"], rows, text_columns=len(texts))


def describe_tags(run: Published) -> Grid:
    titles = {
        "cardinality": "Topics per article",
        "empty_articles": "Articles without a topic",
        "labelsets": "Different sets of topics",
        "mean_ir": "Mean imbalance (MeanIR)",
        "max_ir": "Commonest topic over rarest",
        "scumble": "Rare with common topics (SCUMBLE)",
    }
    table = run.scan("traits").collect()
    rows = [
        [title, *map(number, table.filter(trait=name)["value"])] for name, title in titles.items()
    ]
    sources = table["source"].unique(maintain_order=True)
    return Grid(["Trait", *sources], rows if table.height else [])
