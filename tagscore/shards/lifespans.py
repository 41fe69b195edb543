"""Drops the pairs whose topic did not exist on their article's day."""

from datetime import date

import numpy as np
import polars as pl

from tagscore.shards.hashing import Numbers
from tagscore.shards.numbering import Rows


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
