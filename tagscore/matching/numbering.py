"""A shard's rows with numbers in place of ids and topics.

Articles are numbered in the order in which they appear, and topics in the order of their text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import or_

import numpy as np
import numpy.typing as npt
import polars as pl
import polars.selectors as cs
import pyarrow as pa

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import config_key
from tagscore.inputs.rows import ATTRIBUTE, IS_REJECTED, RATER
from tagscore.inputs.side_tables.vocabulary import loosely
from tagscore.runtime.series import changes, find_used, look_up, row_numbers
from tagscore.shards.hashing import Numbers, TextNumbers

_PAIR_COLUMNS = ("article_id", "topic", "score", "bits", IS_REJECTED, RATER)


@dataclass
class Rows:
    """One source. Columns that it lacks are empty."""

    article: Numbers
    topic: Numbers
    score: npt.NDArray[np.float64]
    bits: npt.NDArray[np.uint8]  # the width that each score had in its file
    attributes: pl.DataFrame  # article and attributes, once for each run of equal rows
    votes: pl.DataFrame  # of truth, row by row: any of is_rejected and rater
    topic_before_aliases: Numbers | None = None  # if there are any aliases

    def has_each(self, articles: int) -> pl.Series:
        """Whether it has a row for each of that many articles."""
        return pl.Series(find_used(self.article, articles))


def load(batches: Iterable[pa.RecordBatch], ids: TextNumbers, topics: TextNumbers) -> Rows:
    """The topics' numbers are still those of `topics`."""
    article, topic = [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
    score, bits = [np.empty(0, np.float64)], [np.empty(0, np.uint8)]
    attributes, votes = [], []
    for batch in batches:
        article.append(ids.number(batch["article_id"]))
        if "topic" in batch.schema.names:
            topic.append(topics.number(batch["topic"]))
        if "score" in batch.schema.names:
            score.append(pl.Series(batch["score"]).to_numpy())
            bits.append(pl.Series(batch["bits"]).to_numpy())
        if names := [name for name in (IS_REJECTED, RATER) if name in batch.schema.names]:
            votes.append(pl.DataFrame(batch.select(names)).cast({cs.string(): pl.Categorical}))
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
        pl.concat(votes) if votes else pl.DataFrame(),
    )


def renumber_topics(sources: list[Rows], given: pl.Series, meant: list[pl.Series]) -> pl.Series:
    """Number the rows' topics in text order. `given` has the names that they had, and `meant` for
    each source the topic that each of those stands for.

    Returns the names by number. The next number is kept for a topic that is ignored, and the one
    after it stands for a row without a topic.
    """
    used = [
        names.filter(pl.Series(find_used(source.topic, len(given))))
        for source, names in zip(sources, meant, strict=True)
    ]
    kept = pl.concat(used).drop_nulls().unique().sort()
    for source, names in zip(sources, meant, strict=True):
        numbers = names.replace_strict(
            kept, row_numbers(len(kept)), default=len(kept) + 1, return_dtype=pl.UInt32
        )
        is_renamed = (names != given).any()
        source.topic_before_aliases = source.topic if is_renamed else None
        source.topic = look_up(numbers.to_numpy(writable=True), source.topic)
    return kept.alias("name")


def match_names(
    texts: pl.Series, is_used: pl.Series, listed: pl.Series, spellings: pl.DataFrame, source: str
) -> pl.Series:
    """Each text that is no listed topic, and spells one, is replaced by that."""
    rows = pl.DataFrame({"text": texts, "spelling": loosely(texts)})
    rows = (
        rows.filter(is_used, ~texts.is_in(listed.implode())).unique().join(spellings, on="spelling")
    )
    unclear = rows.filter(pl.col("text").is_duplicated()).sort("text", "topic")
    if unclear.height:
        text = unclear["text"][0]
        raise InputError(
            f'{config_key(source)}.match: "{text}" fits several topics: '
            f"{some(unclear.filter(text=text)['topic'])}. Say which it means in `aliases`."
        )
    return texts.replace(rows["text"], rows["topic"])


class Lifespans:
    """Of one shard's topics, beside the days of its articles."""

    def __init__(self, lifespans: pl.DataFrame, topic_names: pl.Series, day: pl.Series) -> None:
        # Two more numbers stand for an unknown topic and for none, and have no lifespan.
        topics = topic_names.clone().extend_constant(None, 2).to_frame("topic")
        topics = topics.join(lifespans, on="topic", how="left", maintain_order="left")
        self._no_topic = topics.height - 1
        self._since = topics["since"].fill_null(date.min).to_physical().to_numpy()
        self._until = topics["until"].fill_null(date.max).to_physical().to_numpy()
        self._day = day.to_physical().fill_null(0).to_numpy()  # an undated article is not counted

    def drop_outside(self, rows: Rows) -> Numbers:
        """Take the topic from each such row, which still states its article.

        Returns how many rows of each article that were.
        """
        day = self._day.take(rows.article)
        is_outside = (day < self._since.take(rows.topic)) | (day > self._until.take(rows.topic))
        rows.topic[is_outside] = self._no_topic
        return np.bincount(rows.article[is_outside], minlength=len(self._day)).astype(np.uint32)
