"""A shard in memory, with numbers in place of its articles' ids and its topics' names."""

from datetime import date
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.inputs.rows import DAY, WEIGHT
from tagscore.matching import numbering
from tagscore.matching.articles import JUDGED, ONLY_WATCHED, find_attributes, find_clusters
from tagscore.matching.numbering import Lifespans
from tagscore.matching.rules import Rules
from tagscore.matching.segments import fold_days
from tagscore.runtime.series import as_numpy, find_used, row_numbers
from tagscore.runtime.workspace import read_shared
from tagscore.shards.hashing import Hashes, TextNumbers, hash_texts
from tagscore.shards.shard import Shard
from tagscore.sql.database import Database

MOST_WEIGHT = 1e50  # so that its fourth power is still a float
IS_SOUND_WEIGHT = pl.col(WEIGHT).is_between(0, MOST_WEIGHT).fill_null(False)


class LoadedShard:
    """What all sources of a shard have in common. Its series go by article or topic number."""

    def __init__(
        self, shard: Shard, rules: Rules, cuts: list[date], shared: str, database: Database
    ) -> None:
        self.rules = rules
        self._shared = shared
        self._database = database

        # Each source's rows, until its lineup takes them.
        ids, topics = TextNumbers(), TextNumbers()
        sources = [TRUTH, *rules.models]
        if rules.only_listed:
            sources.append(ARTICLES)
        self.rows = {name: numbering.load(shard.read(name), ids, topics) for name in sources}
        self.ids, self.hashes = ids.texts.alias("article_id"), ids.hashes
        self._listed = None
        if rules.listed_topics:
            self._listed = read_shared(shared, rules.listed_topics)["topic"]
        given = topics.texts
        meant = [self._meant_topics(given, name) for name in self.rows]
        self.topic_names = numbering.renumber_topics(list(self.rows.values()), given, meant)

        # One row per article. Its day is not folded, and its weight is as given.
        self.attributes = find_attributes(self.rows, self.ids, rules)
        self.day, self.folds = fold_days(self.attributes[DAY], cuts)
        self.is_judged = as_numpy(self.attributes["status"] == JUDGED)
        self.is_only_watched = as_numpy(self.attributes["status"].is_in(ONLY_WATCHED))
        self.in_truth = self.rows[TRUTH].has_each(len(self.ids))
        # Lots and halves are drawn by this, so the copies of a story stay together.
        self._clusters, self.has_cluster = self.ids, pl.repeat(False, len(self.ids), eager=True)
        if rules.clustered:  # an article without a cluster is its own
            named = find_clusters(self.rows[ARTICLES], self.ids)
            self._clusters, self.has_cluster = named.fill_null(self.ids), named.is_not_null()

    def _meant_topics(self, given: pl.Series, source: str) -> pl.Series:
        names = given.replace(self.rules.aliases | {"": None})
        if source not in self.rules.match_by_name:
            return names
        assert self._listed is not None and self.rules.spellings
        is_used = pl.Series(find_used(self.rows[source].topic, len(given)))
        spellings = read_shared(self._shared, self.rules.spellings)
        return numbering.match_names(names, is_used, self._listed, spellings, source)

    @cached_property
    def is_unlisted(self) -> npt.NDArray[np.bool_]:
        """By topic number, with the two that follow the topics: whether `topics` lacks it."""
        is_unlisted = np.zeros(len(self.topic_names) + 2, np.bool_)
        if self._listed is not None:
            is_unlisted[:-2] = as_numpy(~self.topic_names.is_in(self._listed.implode()))
        return is_unlisted

    @cached_property
    def weight(self) -> pl.Series:
        """What each article counts as, in a weighted run.

        A faulty weight is 0 here. It stops a run only if that judges the article's day.
        """
        counts = IS_SOUND_WEIGHT & (pl.col("status") == JUDGED)
        return self.attributes.select(pl.when(counts).then(WEIGHT).otherwise(0)).to_series()

    @cached_property
    def cluster_hashes(self) -> Hashes:
        return hash_texts(self._clusters.to_arrow()) if self.rules.clustered else self.hashes

    @cached_property
    def lifespans(self) -> Lifespans | None:
        if self.rules.lifespans is None:
            return None
        given = read_shared(self._shared, self.rules.lifespans)
        return Lifespans(given, self.topic_names, self.attributes[DAY])

    @cached_property
    def articles(self) -> pl.DataFrame:
        """One row per article: article."""
        return row_numbers(len(self.ids)).to_frame("article")

    @cached_property
    def topics(self) -> pl.DataFrame:
        """One row per topic: topic, name."""
        return self.topic_names.to_frame().with_row_index("topic")

    @cached_property
    def held_out(self) -> pl.Series:
        """Whether each article is in the half that judges advised thresholds."""
        with self._database.using(articles=self.articles.with_columns(cluster=self._clusters)):
            return self._database.read("shards/held_out")["held_out"]

    @cached_property
    def ancestors(self) -> pl.DataFrame:
        """One row per topic and node above it, or itself: topic, node."""
        assert self.rules.parents, "Only a run with a hierarchy has ancestors."
        parents = read_shared(self._shared, self.rules.parents)
        with self._database.using(topics=self.topics, parents=parents):
            return self._database.read("shards/ancestors")

    def thresholds(self, model: str) -> npt.NDArray[np.float64]:
        """The model's threshold for each topic. No score reaches NaN."""
        decision = self.rules.models[model]
        default = np.nan if decision.threshold is None else decision.threshold
        return self._by_topic(decision.thresholds, "threshold", default)

    @cached_property
    def gains(self) -> npt.NDArray[np.float64]:
        """What finding each topic is worth to the propensity-scored metrics."""
        assert self.rules.gains, "Only a run with `propensity` has gains."
        return self._by_topic(self.rules.gains.by_topic, "gain", self.rules.gains.default)

    def _by_topic(self, table: str | None, column: str, default: float) -> npt.NDArray[np.float64]:
        """That column of a shared table, and the default for the topics that it lacks."""
        values = np.full(self.topics.height, default)
        if table:
            given = read_shared(self._shared, table).rename({"topic": "name"})
            given = given.join(self.topics, on="name")
            values[given["topic"].to_numpy()] = given[column].to_numpy()
        return values
