"""Truth's lineup, which settles what its rows say where they disagree."""

from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from tagscore.configs.model import TRUTH
from tagscore.matching import cells
from tagscore.matching.lineup import Lineup
from tagscore.matching.lists import Flags
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.pairs import Pairs
from tagscore.matching.votes import IS_DECIDED, IS_TRUE, count_votes


class TruthLineup(Lineup):
    """Truth's rows. Where some say no, or name their rater, its pairs are the true ones."""

    def __init__(self, shard: LoadedShard) -> None:
        rows, articles = shard.rows[TRUTH], shard.articles.height
        # Before the other sources' lineups take their rows.
        others = [each for name, each in shard.rows.items() if name != TRUTH]
        self._in_others = [each.has_each(articles) for each in others if shard.rules.audited]
        super().__init__(shard, TRUTH)
        self._votes = None
        self.listed = self._named = Pairs.none(articles)  # under a mask; and by any row
        if shard.rules.has_votes:
            self._votes = count_votes(
                rows, shard.topics.height, shard.is_judged, shard.articles, shard.rules
            )
            voted = self._votes.pairs
            self.pairs, self._named = (
                Pairs.of(voted.filter(IS_TRUE), articles),
                Pairs.of(voted, articles),
            )
            if shard.rules.masked:
                self.listed = Pairs.of(voted.filter(IS_DECIDED), articles)
            self.presence = self.presence.with_columns(self._votes.articles["repeated_rows"])
        self._is_proposed = np.zeros(len(self._named.topic), np.bool_)

    def note_tags(self, pairs: Pairs, is_tag: Flags) -> None:
        """Of one model. `votes` and `verdicts` are right once every model's are noted."""
        if len(self._is_proposed):
            self._is_proposed |= cells.are_among(self._named, pairs.only(is_tag))

    @property
    def votes(self) -> pl.DataFrame:
        """The pairs of `Votes`, and whether each `is_proposed`: a tag of some model."""
        assert self._votes
        return self._votes.pairs.with_columns(is_proposed=self._is_proposed)

    @property
    def raters(self) -> pl.DataFrame:
        """One row per article: article, raters, and whether any of its pairs is_disputed."""
        assert self._votes
        disputed = self._votes.pairs.filter("is_disputed")["article"]
        return self._votes.articles.with_columns(
            is_disputed=pl.col("article").is_in(disputed.implode())
        )

    @property
    def stray_ids(self) -> pl.Series:
        """Under `audits`: those that no other source has."""
        is_known = reduce(or_, self._in_others, ~self.shard.in_truth)
        return self.shard.ids.filter(~is_known)
