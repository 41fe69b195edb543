"""A shard's rows with numbers in place of ids and topics.

Articles are numbered in the order in which they appear, and topics in the order of their text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
import numpy.typing as npt
import polars as pl
import polars.selectors as cs
import pyarrow as pa

from tagscore.inputs.rows import ATTRIBUTE
from tagscore.runtime.series import changes, row_numbers
from tagscore.shards import kernels
from tagscore.shards.hashing import Numbers, TextNumbers

_PAIR_COLUMNS = ("article_id", "topic", "score", "bits")


@dataclass
class Rows:
    """One source. Columns that it lacks are empty."""

    article: Numbers
    topic: Numbers
    score: npt.NDArray[np.float64]
    bits: npt.NDArray[np.uint8]  # the width that each score had in its file
    attributes: pl.DataFrame  # article and attributes, once for each run of equal rows
    topic_before_aliases: Numbers | None = None  # if there are any aliases

    def has_each(self, articles: int) -> pl.Series:
        """Whether it has a row for each of that many articles."""
        return pl.Series(kernels.find_used(self.article, articles))


def load(batches: Iterable[pa.RecordBatch], ids: TextNumbers, topics: TextNumbers) -> Rows:
    """The topics' numbers are still those of `topics`."""
    article, topic = [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
    score, bits = [np.empty(0, np.float64)], [np.empty(0, np.uint8)]
    attributes = []
    for batch in batches:
        article.append(ids.number(batch["article_id"]))
        if "topic" in batch.schema.names:
            topic.append(topics.number(batch["topic"]))
        if "score" in batch.schema.names:
            score.append(batch["score"].to_numpy(zero_copy_only=False))
            bits.append(batch["bits"].to_numpy())
        if names := [name for name in batch.schema.names if name not in _PAIR_COLUMNS]:
            rows = pl.DataFrame(batch.select(names)).with_columns(article=article[-1])
            rows = rows.filter(reduce(or_, map(changes, rows.get_columns())))
            to_slice_by = cs.string() & cs.starts_with(ATTRIBUTE)
            attributes.append(rows.cast({to_slice_by: pl.Categorical}))  # a quarter of the size
    return Rows(
        np.concatenate(article),
        np.concatenate(topic),
        np.concatenate(score),
        np.concatenate(bits),
        pl.concat(attributes) if attributes else pl.DataFrame(),
    )


def renumber_topics(
    sources: list[Rows], given: pl.Series, aliases: dict[str, str], known: pl.DataFrame | None
) -> pl.Series:
    """Number the rows' topics in text order, after aliases. `given` has the names that they had.

    Returns the names by number. The next number stands for any unknown topic, and the one after it
    for a row without a topic.
    """
    is_used = np.zeros(len(given), np.bool_)
    for source in sources:
        is_used |= kernels.find_used(source.topic, len(given))
    names = given.replace(aliases | {"": None})
    kept = names.filter(pl.Series(is_used)).drop_nulls().unique().sort()
    if known is not None:
        kept = kept.filter(kept.is_in(known["topic"].implode()))
    unknown, no_topic = len(kept), len(kept) + 1
    numbers = names.replace_strict(
        kept, row_numbers(len(kept)), default=unknown, return_dtype=pl.UInt32
    ).set(names.is_null(), no_topic)
    for source in sources:
        source.topic_before_aliases = source.topic if aliases else None
        source.topic = kernels.look_up(numbers.to_numpy(writable=True), source.topic)
    return kept.alias("name")
