"""Groups of topics: by how common they are, and by their place in the hierarchy."""

from graphlib import TopologicalSorter

import polars as pl

from tagscore.metrics.metric import estimated_support, or_zero, ratio
from tagscore.metrics.sets import RATIOS, mean_over_topics

# A grouping is a table with the columns topic and topic_group. A topic may be in several groups.
_GROUPING = {"topic": pl.String, "topic_group": pl.String}

# Aggregates over the weighted counts of a group's topics.
GROUP_METRICS = {
    **{
        f"micro_{name}": or_zero(ratio(RATIOS[name][0].sum(), RATIOS[name][1].sum()))
        for name in ("precision", "recall", "f1")
    },
    "macro_f1": mean_over_topics(ratio(*RATIOS["f1"]), pl.len().cast(pl.Float64)),
}


def by_frequency(counts: pl.DataFrame) -> pl.DataFrame:
    """Thirds of the topics that are true somewhere. Any that are left over go to the first ones."""
    support = estimated_support.round_sig_figs(12)
    topics = counts.filter(support > 0).sort(-support, "topic").select("topic")
    head, torso = (topics.height + 2) // 3, (topics.height + 1) // 3
    thirds = ["head"] * head + ["torso"] * torso + ["tail"] * (topics.height - head - torso)
    return topics.with_columns(topic_group=pl.Series(thirds, dtype=pl.String))


def by_hierarchy(topics: pl.Series, parents: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """`branch` has a topic under each of its top ancestors. `level` goes by its nearest one."""
    above: dict[str, list[str]] = {topic: [] for topic in topics}
    for topic, parent in parents.iter_rows():
        above[topic].append(parent)

    tops: dict[str, set[str]] = {}
    levels: dict[str, int] = {}
    for topic in TopologicalSorter(above).static_order():  # parents come first
        tops[topic] = {top for parent in above[topic] for top in tops[parent]} or {topic}
        levels[topic] = 1 + min((levels[parent] for parent in above[topic]), default=0)
    rows = {
        "branch": [(topic, top) for topic in tops for top in tops[topic]],
        "level": [(topic, str(level)) for topic, level in levels.items()],
    }
    return {name: pl.DataFrame(links, _GROUPING, orient="row") for name, links in rows.items()}
