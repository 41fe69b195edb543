"""Every article's set of topics, which gives the traits.

SCUMBLE depends on how common each topic is in the whole run, so a merge passes over every set.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from tagscore.configs.model import TRUTH
from tagscore.inputs.days import Days
from tagscore.matching.lineup import Lineup
from tagscore.matching.lists import Lists, group_rows, reorder_lists
from tagscore.metrics.metric import articles, fp, ratio, tp
from tagscore.metrics.traits import IRLBL, Labelsets, Moments, scumble
from tagscore.runtime.series import look_up
from tagscore.runtime.storage import write_batches
from tagscore.sql.database import Database
from tagscore.states.custom.variety import Piles
from tagscore.states.merge.totals import Totals
from tagscore.states.state import CustomState
from tagscore.states.store.counted import Settings, StoredState
from tagscore.states.store.names import Narrow, narrow, read_run_numbers

_MEMBERS = ".topics"


def _count(lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """One row per day and size, with the number of its `sets`. Their topics lie beside that.

    Loops over sets are several times quicker when those of one size lie together.
    """
    (lists, topics), shard = lineup.tag_lists, lineup.shard
    if shard.is_unlisted.any():  # made-up topics are in no trait
        is_listed = ~shard.is_unlisted[topics]
        lists, topics = lists.only(is_listed), topics[is_listed]
    groups = group_rows(shard.day_key, lists.sizes)
    first = groups.first_rows
    rows = {"day": shard.day[first], "size": lists.sizes.take(first), "sets": groups.lists.sizes}
    write_batches([pl.DataFrame(rows)], file)
    members = reorder_lists(lists.starts, narrow(topics, len(shard.topic_names)), groups.rows)
    file.with_suffix(_MEMBERS).write_bytes(members.data)


def _merge(stored: StoredState, totals: Totals) -> Labelsets:
    topics = _topic_frequencies(stored.source, totals)
    moments, topic_scumble = Moments(), np.zeros(topics.height)
    irlbl = topics["irlbl"].to_numpy(writable=True)
    logs = np.log(irlbl)
    with tempfile.TemporaryDirectory(dir=stored.workspace.scratch) as folder:
        size = int(topics["articles"].sum()) * np.min_scalar_type(topics.height).itemsize
        piles = Piles(Path(folder), totals.articles, size, stored.workspace.budget.per_worker)
        for file in stored.files:
            sets, members = _read_sets(file, stored.days, topics["topic"])
            piles.add(sets, members)
            values = scumble(sets.sizes, sets.sums(members, irlbl), sets.sums(members, logs))
            moments += Moments.of(values)
            topic_scumble += sets.sums_by_topic(members, values, topics.height)
        variety = piles.variety()
    mean_scumble = ratio(pl.lit(pl.Series(topic_scumble)), articles)
    return Labelsets(variety, moments, topics.with_columns(scumble=mean_scumble))


def _topic_frequencies(source: str, totals: Totals) -> pl.DataFrame:
    """Every topic in text order: topic, the articles that the source gives it, and irlbl."""
    if source == TRUTH:
        topics = totals.true_tags
    else:
        topics = totals.topic_counts[source].select("topic", articles=tp + fp)
    return topics.with_columns(irlbl=IRLBL)


def _read_sets(file: Path, days: Days, vocabulary: pl.Series) -> tuple[Lists, Narrow]:
    """The non-empty sets of the run's days, and their topics by the run's numbers."""
    rows = pl.DataFrame(pq.ParquetFile(file).read(use_threads=False))
    size, sets = rows["size"].to_numpy(), rows["sets"].to_numpy()
    numbers, in_run = (
        read_run_numbers(file.parent, vocabulary),
        days.include(rows["day"]).to_numpy(),
    )
    members = np.fromfile(file.with_suffix(_MEMBERS), np.min_scalar_type(len(numbers)))
    if not in_run.all():
        members = members[in_run.repeat(size * sets)]
    kept = in_run & (size > 0)
    return Lists.of(size[kept].repeat(sets[kept])), look_up(numbers, members)


LABELSETS = CustomState(
    name="labelsets",
    count=_count,
    merge=_merge,
    needed_for=lambda config, inputs: list(config.tag_sources) if config.traits else [],
)
