"""A lineup is one source's rows in one shard, as the tables that states read.

Articles and topics are numbers in them. A query sees `segment` beside each column `article`.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.matching import cells
from tagscore.matching.cells import pair_errors
from tagscore.matching.lists import Flags, Lists
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.numbering import Rows
from tagscore.matching.pairs import Pairs, find_pairs
from tagscore.matching.repeats import NO_REPEATS, classify_repeats
from tagscore.metrics.calibration import LOWER_EDGES, OUTSIDE
from tagscore.metrics.clusters import GROUPS
from tagscore.runtime.series import find_used
from tagscore.shards.hashing import Numbers

_AS_REFERENCE = pl.col("tp", "fp", "fn").name.prefix("reference_")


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
        # One row per row of a topic outside `topics`, unless it is below its threshold.
        self.unlisted_tags = _table(article=zeros[:0], topic=zeros[:0])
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
        tags = _table(article=rows.article[places], topic=rows.topic[places])
        is_kept = shard.is_judged[rows.article[places]]
        if len(rows.score):
            is_kept &= rows.score[places] >= shard.thresholds(self.source)[rows.topic[places]]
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
        return _table(article=lists.articles(), topic=topic)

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


class ModelLineup(Lineup):
    """A model's rows beside truth's."""

    def __init__(
        self, shard: LoadedShard, model: str, truth: Pairs, rivals: list[pl.DataFrame]
    ) -> None:
        """`rivals` has the `answers` of its rivals in the rules. The reference is the first."""
        super().__init__(shard, model)
        self._decision = shard.rules.models[model]
        self._truth = truth
        self._rivals = rivals
        self._cells = cells.match(truth, self.pairs)

        self._is_predicted = self._cells.is_mentioned
        if self._decision.scored:
            self._is_predicted = self._cells.spread(self._decide(self.pairs))

    def _decide(self, pairs: Pairs) -> Flags:
        """Whether each of these scored pairs is predicted."""
        return self._within_top_k(pairs, cells.passes(pairs, self.shard.thresholds(self.source)))

    def _within_top_k(self, pairs: Pairs, is_candidate: Flags) -> Flags:
        if self._decision.top_k is None:
            return is_candidate
        return cells.among_best(pairs, is_candidate, self._decision.top_k)

    @cached_property
    def _unjudged_tags(self) -> tuple[Lists, Numbers]:
        """Like `tag_lists`, for the articles that are only watched."""
        pairs = self._unjudged_pairs or Pairs.none(self.shard.articles.height)
        if not self._decision.scored:
            return pairs.lists, pairs.topic
        is_predicted = self._decide(pairs)
        return pairs.lists.only(is_predicted), pairs.topic[is_predicted]

    @cached_property
    def tag_lists(self) -> tuple[Lists, Numbers]:
        if not self._decision.scored:
            return super().tag_lists
        return self._cells.lists.only(self._is_predicted), self._cells.topic[self._is_predicted]

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """One row per article: article, tp, fp, fn. One that is only watched has no true tags."""
        tp = self._cells.lists.only(self._cells.is_true & self._is_predicted).sizes
        predicted = self.tag_lists[0].sizes + self._unjudged_tags[0].sizes
        true = self._truth.lists.sizes
        return self.shard.articles.with_columns(tp=tp, fp=predicted - tp, fn=true - tp)

    @property
    def paired_outcomes(self) -> pl.DataFrame:
        """`outcomes`, with the reference's as reference_tp, reference_fp and reference_fn."""
        reference = self._rivals[0] if self._rivals else self.outcomes
        return self.outcomes.hstack(reference.select(_AS_REFERENCE))

    @property
    def grouped_outcomes(self) -> pl.DataFrame:
        """`outcomes`, with the `group` that each article's cluster falls in."""
        return self.outcomes.with_columns(
            group=(self.shard.cluster_hashes % GROUPS).astype(np.uint8)
        )

    @property
    def answers(self) -> pl.DataFrame:
        """`outcomes`, with whether the model has any row, and whether truth has several topics."""
        has_several = pl.col("tp") + pl.col("fn") > 1
        is_answered = self.presence["all_rows"] > 0
        return self.outcomes.with_columns(is_answered=is_answered, has_several=has_several)

    @property
    def both_answered(self) -> pl.DataFrame:
        """`paired_outcomes` with each `rival` as the reference, where both have rows."""
        own, tables = self.answers, []
        for number, rival in enumerate(self._rivals):
            rows = own.hstack(rival.select(_AS_REFERENCE)).filter(
                "is_answered", rival["is_answered"]
            )
            tables.append(rows.with_columns(rival=pl.lit(number, pl.UInt32)))
        return pl.concat(tables)

    @cached_property
    def cells(self) -> pl.DataFrame:
        """One row per cell that is true or mentioned: article, topic, is_true, is_predicted."""
        return _table(
            article=self._cells.article,
            topic=self._cells.topic,
            is_true=self._cells.is_true,
            is_predicted=self._is_predicted,
        )

    @property
    def watched_cells(self) -> pl.DataFrame:
        """The `cells` that are true or predicted, with the tags of articles that are not judged."""
        lists, topic = self._unjudged_tags
        unjudged = _table(article=lists.articles(), topic=topic)
        unjudged = unjudged.with_columns(is_true=False, is_predicted=True)
        judged = self.cells.filter(pl.col("is_true") | pl.col("is_predicted"))
        return pl.concat([judged, unjudged.select(judged.columns)])

    @cached_property
    def scored_cells(self) -> pl.DataFrame:
        """`cells` with their `score`, which is null where the model gives none."""
        if not self._decision.scored or self._decision.has_only_an_order:
            return self.cells.with_columns(score=pl.lit(None, pl.Float32))
        score = pl.Series(self._cells.spread(self.pairs.score))
        return self.cells.with_columns(
            score=pl.when(pl.Series(self._cells.is_mentioned)).then(score)
        )

    @property
    def stepped_cells(self) -> pl.DataFrame:
        """`cells` with `held_out`, and `step`: at how many of the grid's thresholds each would be
        predicted. Without scores, that is none."""
        steps = cells.grid_steps(self.pairs, self.shard.rules.grid)
        steps[~self._within_top_k(self.pairs, np.ones(len(steps), np.bool_))] = 0
        steps *= not self._decision.has_only_an_order
        held_out = self.shard.held_out.gather(self.cells["article"])
        return self.cells.with_columns(held_out, step=self._cells.spread(steps))

    @property
    def binned_cells(self) -> pl.DataFrame:
        """A ranked model's `cells` with their `bin` of calibration, and a `score` or 0."""
        score = self.pairs.score
        is_probability = (score >= 0) & (score <= 1)
        bins = np.where(is_probability, cells.grid_steps(self.pairs, LOWER_EDGES), OUTSIDE)
        return self.cells.with_columns(
            bin=self._cells.spread(bins),
            score=self._cells.spread(np.where(is_probability, score, 0)),
        )

    @property
    def confusions(self) -> Iterator[pl.DataFrame]:
        """One row per pair of errors of one article, in parts: article, missed, invented."""
        return pair_errors(self._cells, self._is_predicted)

    @property
    def true_gains(self) -> pl.DataFrame:
        """One row per true tag: article, n_true, gain, position and best_position.

        The best order has an article's true topics by falling gain. Unscored ones have no position.
        """
        truth = self._truth
        gain = self.shard.gains.take(truth.topic)
        rows = _table(
            article=truth.lists.articles(),
            topic=truth.topic,
            n_true=truth.lists.sizes.repeat(truth.lists.sizes),
            gain=gain,
            best_position=truth.lists.places_by(-gain),
        )
        positions = self.true_ranks.select("article", "topic", "position")
        return rows.join(positions, on=["article", "topic"], how="left")

    @cached_property
    def true_ranks(self) -> pl.DataFrame:
        """One row per scored true tag: article, topic, n_true, position, hit, depth, true_above."""
        is_true = self._cells.is_true[self._cells.is_mentioned]
        ranks = cells.true_ranks(self.pairs, is_true)
        n_true = pl.Series(self._truth.lists.sizes).gather(ranks["article"])
        return ranks.with_columns(n_true=n_true)


def _table(**columns: object) -> pl.DataFrame:
    return pl.DataFrame(columns)


def line_up(shard: LoadedShard, visit: Callable[[Lineup], None]) -> None:
    """Hand each source's lineup to `visit`. Only one model's is in memory at a time.

    In a run without truth, the models are lined up beside one that has no rows.
    """
    if ARTICLES in shard.rows:
        visit(Lineup(shard, ARTICLES))
    truth = Lineup(shard, TRUTH)
    visit(truth)

    rivals = shard.rules.rivals
    answers: dict[str, pl.DataFrame] = {}
    for model in shard.rules.models:
        lineup = ModelLineup(shard, model, truth.pairs, [answers[name] for name in rivals[model]])
        visit(lineup)
        if any(model in names for names in rivals.values()):
            answers[model] = lineup.answers
        del lineup
