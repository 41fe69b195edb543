"""Checks of the vocabulary: topics that look like mistakes, and those that came or went."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ALL, PROPENSITY, Config, config_key
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.shapes import JOINED
from tagscore.results.checks.finding import Finding
from tagscore.results.history import History
from tagscore.results.table import derived_from
from tagscore.states.totals import Totals


@derived_from(Config, Inputs, Totals)
def _unmatched_topics(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    named = {
        f"{config_key(model)}.thresholds": thresholds.by_topic["topic"]
        for model, thresholds in inputs.thresholds.items()
        if thresholds.by_topic is not None
    }
    if config.costs:
        costed = [config.rename(topic) for topic in config.costs.topics]
        named["costs"] = pl.Series(costed, dtype=pl.String)
    faults, in_run = [], totals.vocabulary["topic"].implode()
    for key, topics in named.items():
        absent = topics.filter(~topics.is_in(in_run))
        if len(absent):
            faults.append(f"{key} names {some(absent, 3)}")
    if inputs.gains and not inputs.gains.by_topic["topic"].is_in(in_run).any():
        faults.append(f"{PROPENSITY} has none of the run's, so all of these gain alike")
    if faults:
        yield Finding(
            None,
            "unmatched_topics",
            f"Some settings are for topics that this run does not have: {'; '.join(faults)}. "
            "Check their spelling, or remove them.",
        )


@derived_from(Totals)
def _near_duplicates(totals: Totals) -> Iterator[Finding]:
    plain = (
        pl.col("topic")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace(r"^(\d+)\.0$", "$1")
        .str.replace_all(r"[\s\p{Cf}]", "")
    )
    alike = totals.vocabulary.select("topic", plain=plain).filter(pl.col("plain").is_duplicated())
    groups = alike.group_by("plain", maintain_order=True).all()["topic"].to_list()
    if groups:
        listed = some((" and ".join(map(repr, topics)) for topics in groups), 3)
        yield Finding(
            None,
            "near_duplicate_topics",
            f"These topics differ only in case, spaces or form, and count as different: {listed}. "
            "Merge them with `aliases`.",
        )


@derived_from(Totals)
def _joined_topics(totals: Totals) -> Iterator[Finding]:
    joined = totals.vocabulary.filter(pl.col("topic").str.contains(JOINED))["topic"]
    if len(joined):
        yield Finding(
            None,
            "joined_topics",
            f"These count as one topic each, but look like several: {some(map(repr, joined), 3)}. "
            "Set the input's `separator`, or save its topics as a list or a row each.",
        )


@derived_from(Totals, History)
def _changed_topics(totals: Totals, history: History) -> Iterator[Finding]:
    previous = next(history.earlier_dates(), None) or history.same_date()
    if previous is None:
        return
    # A run without truth or without predictions names its topics only in its traits, if at all.
    tables = previous.scan("topic_metrics").filter(slice=ALL), previous.scan("topic_traits")
    before = pl.concat(table.select("topic") for table in tables).unique().collect()
    if before.is_empty():
        return
    changes = {
        "new": totals.vocabulary.join(before, on="topic", how="anti")["topic"],
        "gone": before.join(totals.vocabulary, on="topic", how="anti")["topic"],
    }
    listed = [f"{word}: {some(topics.sort())}" for word, topics in changes.items() if len(topics)]
    if listed:
        yield Finding(
            None,
            "topics_changed",
            f"The topics differ from the run for {previous.as_of} ({'; '.join(listed)}), which "
            "moves Hamming loss and macro averages by itself. Map renamed topics with `aliases`.",
        )


CHECKS = (_unmatched_topics, _near_duplicates, _joined_topics, _changed_topics)
