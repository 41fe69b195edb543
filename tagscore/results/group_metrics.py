"""The table `group_metrics`: how the rare topics do, each branch, and each team's topics."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.matching.articles import NO_VALUE
from tagscore.metrics import groups
from tagscore.metrics.metric import fn, fp, tp, weighted
from tagscore.metrics.scorecard import Scoring
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT, WHOLE
from tagscore.results.table import Table
from tagscore.states.merge.totals import Totals


def _score_groups(config: Config, inputs: Inputs, totals: Totals) -> pl.LazyFrame | None:
    if config.truth is None:
        return None
    scoring, listed = Scoring(config, totals.vocabulary.height), _listed_groupings(inputs)
    tables = []
    for model, counts in sorted(totals.topic_counts.items()):
        if not totals.weight_of(model):
            continue
        counts = counts.with_columns(support=tp + fn, predicted=tp + fp)
        for name, grouping in ({"frequency": groups.by_frequency(counts)} | listed).items():
            rows = counts.lazy().join(grouping.lazy(), on="topic")
            rows = scoring.prepare(rows.with_columns(weighted("tp", "fp", "fn")))
            scores = rows.group_by("topic_group").agg(
                pl.sum("support", "predicted").cast(WHOLE),
                topics=pl.len(),
                unused_topics=(pl.col("support") + pl.col("predicted") == 0).sum(),
                **groups.GROUP_METRICS,
            )
            scores = totals.with_names(scores.sort("topic_group"), "topic_group")
            is_a_topic = name == "branch" and not (config.topics and name in config.topics.groups)
            title = pl.col("topic_group_name") if is_a_topic else pl.lit(None, TEXT)
            tables.append(
                scores.with_columns(model=pl.lit(model), grouped_by=pl.lit(name), group_name=title)
            )
    return pl.concat(tables) if tables else None


def _listed_groupings(inputs: Inputs) -> dict[str, pl.DataFrame]:
    """Those that `topics` gives. A column of the user's wins over a grouping of the same name."""
    if inputs.vocabulary is None:
        return {}
    topics, parents = inputs.vocabulary.topics.select("topic"), inputs.vocabulary.parents
    groupings = {} if parents is None else groups.by_hierarchy(topics["topic"], parents)
    for name, links in inputs.vocabulary.groups.items():
        groupings[name] = topics.join(links, on="topic", how="left").fill_null(NO_VALUE)
    return groupings


GROUP_METRICS = Table(
    name="group_metrics",
    key={
        **columns.MODEL,
        "grouped_by": (TEXT, "`frequency`, `branch`, `level` or a column in `topics.groups`."),
        "topic_group": (TEXT, "Such as `tail`, a top topic, a level from 1, or a column's value."),
    },
    values={
        "topics": (WHOLE, "Those in the group."),
        "support": (WHOLE, "Their true tags."),
        "micro_precision": (NUMBER, "Over the group's tags at once."),
        "micro_recall": (NUMBER, "Likewise."),
        "micro_f1": (NUMBER, "Likewise."),
        "macro_f1": (NUMBER, "Averaged over the group's topics."),
        "group_name": (TEXT, "For a branch, the name of its top topic, if that has one."),
        "predicted": (WHOLE, "The topics' predicted tags."),
        "unused_topics": (WHOLE, "Those of `topics` that are neither true nor predicted."),
    },
    reads=(Config, Inputs, Totals),
    derive=_score_groups,
)
