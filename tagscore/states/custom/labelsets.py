"""Every article's set of topics, which gives the traits.

SCUMBLE depends on how common each topic is in the whole run, so a merge passes over every
distinct set.
"""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from tagscore.configs.model import TRUTH
from tagscore.matching.lineup import Lineup
from tagscore.metrics.metric import articles, fp, ratio, tp
from tagscore.metrics.traits import IRLBL, Labelsets, Moments, Variety, scumble
from tagscore.sql.database import Database
from tagscore.states.custom.labelset_files import Sets, as_rows, read_distinct
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState
from tagscore.states.store.arrow_files import write_file
from tagscore.states.store.counted import Settings, StoredState
from tagscore.states.store.names import narrow


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Each article's set is stored, as finding the equal ones would take longer."""
    (lists, topics), shard = lineup.tag_lists, lineup.shard
    if shard.is_unlisted.any():  # made-up topics are in no trait
        is_listed = ~shard.is_unlisted[topics]
        lists, topics = lists.only(is_listed), topics[is_listed]
    sets = Sets(lists, narrow(topics, len(shard.topic_names)), np.ones(len(shard.ids), np.int64))
    write_file([as_rows(sets, shard.day, shard.topic_names)], file)


def _combine(stored: StoredState, day: date, file: Path) -> None:
    names = stored.joint.names["topics"]["topic"]
    tables = (
        as_rows(sets, pl.repeat(day, len(sets.articles), eager=True), names)
        for sets in read_distinct(stored.files, stored.days, names)
    )
    write_file(tables, file)


def _merge(stored: StoredState, totals: Totals) -> Labelsets:
    topics = _topic_frequencies(stored.source, totals)
    variety, moments, topic_scumble = Variety(), Moments(), np.zeros(topics.height)
    irlbl = topics["irlbl"].to_numpy(writable=True)
    logs = np.log(irlbl)
    for lists, members, counts in read_distinct(stored.files, stored.days, topics["topic"]):
        variety += Variety(len(counts), int(np.sum(counts == 1)), int(counts.max(initial=0)))
        values = scumble(lists.sizes, lists.sums(members, irlbl), lists.sums(members, logs))
        moments += Moments.of(values, counts)
        topic_scumble += lists.sums_by_topic(members, values * counts, topics.height)
    mean_scumble = ratio(pl.lit(pl.Series(topic_scumble)), articles)
    return Labelsets(variety, moments, topics.with_columns(scumble=mean_scumble))


def _topic_frequencies(source: str, totals: Totals) -> pl.DataFrame:
    """Every topic in text order: topic, the articles that the source gives it, and irlbl."""
    if source == TRUTH:
        topics = totals.true_tags
    else:
        topics = totals.topic_counts[source].select("topic", articles=tp + fp)
    return topics.with_columns(irlbl=IRLBL)


LABELSETS = CustomState(
    name="labelsets",
    count=_count,
    combine=_combine,
    merge=_merge,
    needed_for=lambda config, inputs: list(config.tag_sources) if config.traits else [],
)
