"""A shard in memory, with numbers in place of its articles' ids and its topics' names."""

from functools import cached_property

import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.runtime.series import per_article, spread
from tagscore.runtime.workspace import read_shared
from tagscore.shards import numbering
from tagscore.shards.plan import Shard
from tagscore.shards.rules import Rules
from tagscore.shards.segments import COUNTED, find_segments, slice_segments
from tagscore.sql.database import Database


class NumberedShard:
    """What all sources of a shard have in common. Its series go by article or topic number."""

    def __init__(self, shard: Shard, rules: Rules, shared: str, database: Database) -> None:
        self.rules = rules
        self._shared = shared
        self._database = database

        # Each source's rows, until its lineup takes them.
        self.rows = {name: numbering.load(shard.read(name)) for name in [TRUTH, *rules.models]}
        known = read_shared(shared, rules.known_topics) if rules.known_topics else None
        self.topic_names = numbering.number_topics(list(self.rows.values()), rules.aliases, known)
        if rules.population == ARTICLES:
            self.rows[ARTICLES] = numbering.load(shard.read(ARTICLES))
        self.ids = numbering.number_articles(self.rows)  # article_id, hash

        self.segment, self.segments = find_segments(self.rows, self.ids["article_id"], rules)
        self.slices = slice_segments(self.segments, rules.slices)
        self.day = self.segments["day"].gather(self.segment)
        self.is_counted = (self.segments["status"] == COUNTED).gather(self.segment)
        self.in_truth = numbering.is_present(self.rows[TRUTH], self.ids.height)

    @cached_property
    def articles(self) -> pl.DataFrame:
        """One row per article: article, segment."""
        return self.segment.to_frame().with_row_index("article")

    @cached_property
    def topics(self) -> pl.DataFrame:
        """One row per topic: topic, name."""
        return self.topic_names.to_frame().with_row_index("topic")

    @cached_property
    def held_out(self) -> pl.Series:
        """Whether each article is in the half that judges advised thresholds."""
        with self._database.using(articles=self.articles.hstack(self.ids)):
            return self._database.read("shards/held_out")["held_out"]

    @cached_property
    def ancestors(self) -> pl.DataFrame:
        """One row per topic and node on its way to the root: topic, node."""
        assert self.rules.parents, "Only a run with a hierarchy has ancestors."
        parents = read_shared(self._shared, self.rules.parents)
        with self._database.using(topics=self.topics, parents=parents):
            return self._database.read("shards/ancestors")

    def thresholds(self, model: str) -> pl.Series:
        """The model's threshold for each topic."""
        decision = self.rules.models[model]
        if decision.thresholds is None:
            return pl.repeat(decision.threshold, self.topics.height, dtype=pl.Float64, eager=True)
        given = read_shared(self._shared, decision.thresholds).rename({"topic": "name"})
        given = given.join(self.topics, on="name")
        thresholds = spread(given["topic"], given["threshold"], self.topics.height)
        return thresholds.fill_null(decision.threshold)

    def per_article(self, article: pl.Series) -> pl.Series:
        """How often each article occurs in a sorted series."""
        return per_article(article, self.ids.height)

    def with_segment(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(self.segment.gather(rows["article"]))
