"""A lineup is one source's rows in one shard, as the tables that the states' queries read.

Articles and topics are numbers in them. Every table with the column `article` has `segment` too.
"""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.runtime.series import changes
from tagscore.shards import cells, numbering
from tagscore.shards.numbered import NumberedShard

MOST_CONFUSED = 20  # of an article's missed topics, and of its invented ones


class Lineup:
    """The tables that every source has."""

    def __init__(
        self, shard: NumberedShard, source: str, presence: pl.DataFrame, tags: pl.DataFrame
    ) -> None:
        self.shard = shard
        self.source = source
        self.presence = presence  # by article: its rows in the source, and what became of them
        self._tags = tags

    @property
    def tags(self) -> pl.DataFrame:
        """One row per true or predicted tag of a counted article, in order: article, topic."""
        return self.shard.with_segment(self._tags.select("article", "topic"))

    @property
    def topics(self) -> pl.DataFrame:
        """One row per topic: topic, name."""
        return self.shard.topics

    @property
    def ancestors(self) -> pl.DataFrame:
        """One row per topic and node on its way to the root: topic, node."""
        return self.shard.ancestors

    @property
    def halves(self) -> pl.DataFrame:
        """One row per article: article, held_out."""
        return self.shard.articles.with_columns(self.shard.held_out)


class ModelLineup(Lineup):
    """A model's rows beside truth's."""

    def __init__(
        self, shard: NumberedShard, model: str, truth: pl.DataFrame, reference: pl.DataFrame | None
    ) -> None:
        """`truth` has the true pairs, and `reference` the outcomes of that model, if not this."""
        self._decision = shard.rules.models[model]
        self._has_steps = self._decision.scored and bool(shard.rules.grid)
        self._is_ranked = self._has_steps or self._decision.top_k is not None

        presence, pairs = _take_pairs(shard, model)
        mentioned, self._unmentioned = cells.match(truth, pairs)
        del pairs
        if self._is_ranked:
            mentioned = cells.rank(mentioned)
        is_predicted = cells.decide(mentioned, self._decision, shard.thresholds(model))
        self._mentioned = mentioned.with_columns(is_predicted=is_predicted)
        predicted = mentioned.select("article", "topic", "is_true").filter(is_predicted)
        super().__init__(shard, model, presence, predicted)

        self._true_topics = shard.per_article(truth["article"])
        self._reference = reference

    @property
    def tags(self) -> pl.DataFrame:
        tags = super().tags
        return tags.sort("article", "topic") if self._is_ranked else tags

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """One row per article: article, tp, fp, fn."""
        tp = self.shard.per_article(self._tags.filter("is_true")["article"])
        fp = self.shard.per_article(self._tags["article"]) - tp
        return self.shard.articles.with_columns(tp=tp, fp=fp, fn=self._true_topics - tp)

    @property
    def paired_outcomes(self) -> pl.DataFrame:
        """`outcomes`, with the reference's as reference_tp, reference_fp and reference_fn."""
        reference = self.outcomes if self._reference is None else self._reference
        return self.outcomes.hstack(
            reference.select(pl.col("tp", "fp", "fn").name.prefix("reference_"))
        )

    @cached_property
    def cells(self) -> pl.DataFrame:
        """One row per cell that is true or mentioned: article, topic, is_true, is_predicted, score.

        Where scores are ranked, it also has `step` and `held_out`.
        """
        mentioned = self._mentioned
        if self._has_steps:
            steps = cells.grid_steps(mentioned, self.shard.rules.grid, self._decision.top_k)
            mentioned = mentioned.with_columns(step=steps)
        elif not self._decision.scored:
            mentioned = mentioned.with_columns(score=pl.lit(None, pl.Float32))
        mentioned = mentioned.drop("bits", "position", strict=False)
        unmentioned = self._unmentioned.with_columns(is_true=True, is_predicted=False)
        rows = self.shard.with_segment(pl.concat([mentioned, unmentioned], how="diagonal"))
        if self._has_steps:
            rows = rows.with_columns(self.shard.held_out.gather(rows["article"]))
        return rows

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The cells that are missed or invented."""
        return self.cells.filter(pl.col("is_true") != pl.col("is_predicted"))

    @property
    def missed(self) -> pl.DataFrame:
        """An article's first few missed tags: article, topic."""
        missed = self.errors.filter("is_true")
        return self.shard.with_segment(cells.first_few(missed, MOST_CONFUSED))

    @property
    def invented(self) -> pl.DataFrame:
        """An article's first few invented tags: article, topic."""
        invented = self.errors.filter("is_predicted")
        return self.shard.with_segment(cells.first_few(invented, MOST_CONFUSED))

    @cached_property
    def true_ranks(self) -> pl.DataFrame:
        """One row per scored true tag: article, n_true, position, hit, depth, true_above."""
        ranks = cells.true_ranks(self._mentioned)
        ranks = ranks.with_columns(n_true=self._true_topics.gather(ranks["article"]))
        return self.shard.with_segment(ranks)


def line_up(shard: NumberedShard, visit: Callable[[Lineup], None]) -> None:
    """Hand each source's lineup to `visit`. Only one model's is in memory at a time."""
    if ARTICLES in shard.rows:
        visit(_line_up_articles(shard))
    presence, truth = _take_pairs(shard, TRUTH)
    visit(Lineup(shard, TRUTH, presence, truth))

    reference = ModelLineup(shard, shard.rules.reference, truth, reference=None)
    visit(reference)
    reference_outcomes = reference.outcomes
    del reference
    for model in shard.rules.models:
        if model != shard.rules.reference:
            visit(ModelLineup(shard, model, truth, reference_outcomes))


def _line_up_articles(shard: NumberedShard) -> Lineup:
    """An article counts as one row, however often it is listed."""
    is_listed = numbering.is_present(shard.rows.pop(ARTICLES), shard.ids.height)
    presence = shard.articles.with_columns(
        all_rows=is_listed.cast(pl.UInt32), repeated_rows=0, unknown_rows=0, in_truth=shard.in_truth
    )
    no_tags = pl.DataFrame(schema={"article": pl.UInt32, "topic": pl.UInt32})
    return Lineup(shard, ARTICLES, presence, no_tags)


def _take_pairs(shard: NumberedShard, source: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The source's presence, and its distinct pairs within the population, by article and topic."""
    is_scored = source != TRUTH and shard.rules.models[source].scored
    unknown_topic = shard.topics.height  # the number after it stands for a row without a topic
    rows = numbering.sorted_pairs(
        shard.rows.pop(source), is_scored, shard.ids.height, shard.topics.height
    )
    article, topic = rows["article"], rows["topic"]
    is_pair, is_new = topic < unknown_topic, changes(rows["key"])
    presence = shard.articles.with_columns(
        all_rows=shard.per_article(article),
        repeated_rows=shard.per_article(article.filter(is_pair & ~is_new)),
        unknown_rows=shard.per_article(article.filter(topic == unknown_topic)),
        in_truth=shard.in_truth,
    )
    return presence, rows.filter(is_pair & is_new & shard.is_counted.gather(article))
