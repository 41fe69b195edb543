"""Checks of names: topics and slice values that look like mistakes, or that came or went."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ALL, PROPENSITY, Config, config_key
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.suspicions import is_named_like_an_id, plain_spelling
from tagscore.inputs.values import edge_text, round_edges
from tagscore.matching.articles import NO_VALUE
from tagscore.results.checks.finding import Finding, accepting
from tagscore.results.checks.spellings import alike
from tagscore.results.history import History, PastRun
from tagscore.results.table import derived_from
from tagscore.states.merge.totals import Totals

_MANY_NUMBERS = 50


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
        faults.append(f"{PROPENSITY} shares no topic with it, so none counts as rarer")
    if faults:
        yield Finding(
            None,
            "unmatched_topics",
            f"Some settings are for topics that this run does not have: {'; '.join(faults)}. "
            "Check their spelling, or remove them.",
        )


@derived_from(Config, Totals)
def _near_duplicate_values(config: Config, totals: Totals) -> Iterator[Finding]:
    """Unlike a topic, a slice value is the same with zeros in front, as month=03 is."""
    faults = []
    for name in config.crosses:
        values = totals.sizes.filter(slice=name)["slice_value"].unique().sort()
        plain = plain_spelling(values).str.replace_all(r"(^|/)0*(\d+)(\.0+)?\b", "$1$2")
        faults += [f"{name} {group}" for group in alike(values, plain)]
    if faults:
        yield Finding(
            None,
            "near_duplicate_slice_values",
            "These slice values differ only in case, spaces or form, and count as different: "
            f"{some(faults, 3)}. Write each in one way, and with one type, in all files.",
        )


@derived_from(Config, Totals)
def _unbinned_slices(config: Config, totals: Totals) -> Iterator[Finding]:
    """A cross is passed over, since its values are no longer those of one column."""
    for name, (column, *others) in config.crosses.items():
        values = totals.sizes.filter(pl.col("slice_value") != NO_VALUE, slice=name)["slice_value"]
        numbers = values.unique().cast(pl.Float64, strict=False).sort()
        may_measure = not (others or column.by or is_named_like_an_id(name) or numbers.has_nulls())
        if may_measure and len(numbers := numbers.filter(numbers.is_finite())) > _MANY_NUMBERS:
            cuts = [numbers[len(numbers) * fifth // 5] for fifth in range(1, 5)]
            edges = ", ".join(map(edge_text, round_edges(cuts)))
            yield Finding(
                None,
                "unbinned_slice",
                f'The slice "{name}" makes a value of each of {len(numbers):,} numbers. If they '
                f"measure something, cut them into ranges, as in `{{column: {name}, bins: "
                f"[{edges}]}}`. If they are codes, set {accepting(config, 'unbinned_slice')}.",
            )


def _date_and_topics(past: PastRun) -> tuple[date, pl.DataFrame]:
    """A run without truth or without predictions names its topics only in its traits, if at all."""
    tables = past.scan("topic_metrics").filter(slice=ALL), past.scan("topic_traits")
    return past.as_of, pl.concat(table.select("topic") for table in tables).unique().collect()


@derived_from(Totals, History)
def _changed_topics(totals: Totals, history: History) -> Iterator[Finding]:
    previous = next(history.read_earlier_dates(_date_and_topics), None)
    previous = previous or history.read_same_date(_date_and_topics)
    if previous is None:
        return
    as_of, before = previous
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
            f"The topics differ from the run for {as_of} ({'; '.join(listed)}), which "
            "moves Hamming loss and macro averages by itself. Map renamed topics with `aliases`.",
        )


CHECKS = (_unmatched_topics, _near_duplicate_values, _unbinned_slices, _changed_topics)
