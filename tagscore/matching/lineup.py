"""A lineup is one source's rows in one shard, as the tables that states read.

Articles and topics are numbers in them. A query sees `segment` beside each column `article`.
"""

import numpy as np
import polars as pl

from tagscore.configs.model import ARTICLES
from tagscore.inputs.rows import IS_REJECTED
from tagscore.matching.lists import Lists
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.numbering import Rows
from tagscore.matching.pairs import Pairs, find_pairs
from tagscore.matching.repeats import NO_REPEATS, classify_repeats
from tagscore.runtime.series import as_numpy, find_used
from tagscore.shards.hashing import Numbers


class Lineup:
    """The tables that every source has."""

    def __init__(self, shard: LoadedShard, source: str) -> None:
        self.shard = shard
        self.source = source
        rows = shard.rows.pop(source)
        untimely = zeros = np.zeros(shard.articles.height, np.uint32)
        repeats = np.full(shard.articles.height, NO_REPEATS, np.uint8)
        has_topics = np.zeros(shard.articles.height, np.bool_)  # known only of a model
        self._unjudged_pairs = None  # a model's, for articles that are only watched
        self.mentioned_topics = shard.topic_names.clear()  # a model's, under `audits`
        # One row per row of a topic outside `topics`, unless it is below its threshold.
        self.unlisted_tags = table(article=zeros[:0], topic=zeros[:0])
        if source == ARTICLES:  # an article counts as one row, however often it is listed
            listed = rows.has_each(shard.articles.height).cast(pl.UInt32)
            tally = listed.to_frame("all_rows").with_columns(
                repeated_rows=zeros, unknown_rows=zeros
            )
            self.pairs = Pairs.none(shard.articles.height)
        else:
            if shard.is_unlisted.any():
                self.unlisted_tags = self._take_unlisted(rows)
            if shard.lifespans:
                untimely = shard.lifespans.drop_outside(rows)
            self.pairs, tally = find_pairs(rows, shard.topics.height, shard.is_judged)
        if source in shard.rules.models:
            if shard.rules.audited:
                self.mentioned_topics = shard.topic_names.filter(
                    find_used(rows.topic, shard.topics.height + 2)[:-2]
                )
            has_topics = find_used(rows.article[rows.topic < shard.topics.height], len(has_topics))
            has_repeats = tally["repeated_rows"].to_numpy() > 0
            repeats = classify_repeats(rows, shard.topics.height, has_repeats)
            if shard.rules.dated and shard.is_only_watched.any():
                self._unjudged_pairs, _ = find_pairs(
                    rows, shard.topics.height, shard.is_only_watched
                )
        # One row per article: its rows in the source, and what became of them.
        self.presence = shard.articles.hstack(tally).with_columns(
            untimely_rows=untimely,
            repeats=repeats,
            has_topics=has_topics,
            in_truth=shard.in_truth,
            has_cluster=shard.has_cluster,
        )

    def _take_unlisted(self, rows: Rows) -> pl.DataFrame:
        """If such topics are ignored, their rows get the number for that."""
        shard = self.shard
        places = np.flatnonzero(shard.is_unlisted[rows.topic])
        tags = table(article=rows.article[places], topic=rows.topic[places])
        is_kept = shard.is_judged[rows.article[places]]
        if len(rows.score):
            is_kept &= rows.score[places] >= shard.thresholds(self.source)[rows.topic[places]]
        if IS_REJECTED in rows.votes:
            is_kept &= ~as_numpy(rows.votes[IS_REJECTED].fill_null(False))[places]
        if shard.rules.ignores_unlisted:
            rows.topic[places] = shard.topics.height
        return tags.filter(pl.Series(is_kept))

    @property
    def tag_lists(self) -> tuple[Lists, Numbers]:
        """Each counted article's true or predicted topics, in order."""
        return self.pairs.lists, self.pairs.topic

    @property
    def tags(self) -> pl.DataFrame:
        """One row per true or predicted tag: article, topic."""
        lists, topic = self.tag_lists
        return table(article=lists.articles(), topic=topic)

    @property
    def topics(self) -> pl.DataFrame:
        """One row per topic: topic, name."""
        return self.shard.topics

    @property
    def ancestors(self) -> pl.DataFrame:
        """One row per topic and node above it, or itself: topic, node."""
        return self.shard.ancestors

    @property
    def halves(self) -> pl.DataFrame:
        """One row per article: article, held_out."""
        return self.shard.articles.with_columns(self.shard.held_out)


def table(**columns: object) -> pl.DataFrame:
    return pl.DataFrame(columns)


def pair_rows(pairs: Pairs) -> pl.DataFrame:
    return table(article=pairs.lists.articles(), topic=pairs.topic)
