"""A model's lineup: its rows beside truth's, as the tables that states read."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.configs.model import ARTICLES
from tagscore.matching import cells
from tagscore.matching.cells import pair_errors
from tagscore.matching.lineup import Lineup, pair_rows, table
from tagscore.matching.lists import Flags, Lists
from tagscore.matching.loaded import LoadedShard
from tagscore.matching.pairs import Pairs
from tagscore.matching.truth_lineup import TruthLineup
from tagscore.metrics.calibration import LOWER_EDGES, OUTSIDE
from tagscore.metrics.clusters import GROUPS
from tagscore.shards.hashing import Numbers

_AS_REFERENCE = pl.col("tp", "fp", "fn").name.prefix("reference_")


class ModelLineup(Lineup):
    """A model's rows beside truth's."""

    def __init__(
        self, shard: LoadedShard, model: str, truth: TruthLineup, rivals: list[pl.DataFrame]
    ) -> None:
        """`rivals` has the `answers` of its rivals in the rules. The reference is the first."""
        super().__init__(shard, model)
        self._decision = shard.rules.models[model]
        self._truth, self._listed = truth.pairs, truth.listed
        self._rivals = rivals

        self._all_pairs = self.pairs
        self._is_tag = np.ones(len(self.pairs.topic), np.bool_)  # of each of those
        if self._decision.scored:
            self._is_tag = self._decide(self.pairs)
        truth.note_tags(self.pairs, self._is_tag)

        # A mask drops pairs only now, since they too take places in a top k.
        self._is_verified: Flags | slice = slice(None)
        self._unverified_tags = Pairs.none(shard.articles.height)
        if shard.rules.masked:
            self._is_verified = cells.are_among(self.pairs, truth.listed)
            self._unverified_tags = self.pairs.only(self._is_tag & ~self._is_verified)
            self.pairs = self.pairs.only(self._is_verified)

        self._cells = cells.match(truth.pairs, self.pairs)
        self._is_predicted = self._cells.is_mentioned
        if self._decision.scored:
            self._is_predicted = self._cells.spread(self._is_tag[self._is_verified])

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
        """One row per article: article, tp, fp, fn. One that is only watched has no true tags.

        Under a mask, it also has its `listed` cells and its `unverified` tags. Else those are 0.
        """
        tp = self._cells.lists.only(self._cells.is_true & self._is_predicted).sizes
        predicted = self.tag_lists[0].sizes + self._unjudged_tags[0].sizes
        true = self._truth.lists.sizes
        return self.shard.articles.with_columns(
            tp=tp,
            fp=predicted - tp,
            fn=true - tp,
            listed=self._listed.lists.sizes,
            unverified=self._unverified_tags.lists.sizes,
        )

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
        return table(
            article=self._cells.article,
            topic=self._cells.topic,
            is_true=self._cells.is_true,
            is_predicted=self._is_predicted,
        )

    @property
    def watched_cells(self) -> pl.DataFrame:
        """The `cells` that are true or predicted, with the tags of articles that are not judged.

        The unverified tags are there too, and their is_true is null.
        """
        lists, topic = self._unjudged_tags
        unjudged = table(article=lists.articles(), topic=topic)
        unjudged = unjudged.with_columns(is_true=False, is_predicted=True)
        judged = self.cells.filter(pl.col("is_true") | pl.col("is_predicted"))
        unverified = self.unverified_tags.with_columns(
            is_true=pl.lit(None, pl.Boolean), is_predicted=True
        )
        return pl.concat([judged, unjudged.select(judged.columns), unverified])

    @property
    def unverified_tags(self) -> pl.DataFrame:
        """One row per tag that a mask drops: article, topic."""
        return pair_rows(self._unverified_tags)

    @property
    def verified_cells(self) -> pl.DataFrame:
        """One row per listed cell or unverified tag: article, topic, is_verified, is_predicted."""
        tags = self._all_pairs.only(self._is_tag)
        listed = pair_rows(self._listed).with_columns(
            is_verified=True, is_predicted=cells.are_among(self._listed, tags)
        )
        return listed.vstack(
            self.unverified_tags.with_columns(is_verified=False, is_predicted=True)
        )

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
        return self._stepped(self.cells, self._cells.spread(self._steps()[self._is_verified]))

    @property
    def unverified_steps(self) -> pl.DataFrame:
        """Like `stepped_cells`, of the unlisted pairs that are no tags, as if they were false."""
        is_wanted = ~self._is_tag
        is_wanted[self._is_verified] = False
        rows = pair_rows(self._all_pairs.only(is_wanted))
        rows = rows.with_columns(is_true=False, is_predicted=False)
        return self._stepped(rows, self._steps()[is_wanted])

    def _steps(self) -> npt.NDArray[np.uint16]:
        """Of all its pairs."""
        steps = cells.grid_steps(self._all_pairs, self.shard.rules.grid)
        steps[~self._within_top_k(self._all_pairs, np.ones(len(steps), np.bool_))] = 0
        steps *= not self._decision.has_only_an_order
        return steps

    def _stepped(self, rows: pl.DataFrame, steps: npt.NDArray[np.uint16]) -> pl.DataFrame:
        return rows.with_columns(self.shard.held_out.gather(rows["article"]), step=steps)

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
        rows = table(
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


def line_up(shard: LoadedShard, visit: Callable[[Lineup], None]) -> None:
    """Hand each source's lineup to `visit`. Only one model's is in memory at a time.

    In a run without truth, the models are lined up beside one that has no rows.
    """
    truth = TruthLineup(shard)
    if ARTICLES in shard.rows:
        visit(Lineup(shard, ARTICLES))

    rivals = shard.rules.rivals
    answers: dict[str, pl.DataFrame] = {}
    for model in shard.rules.models:
        lineup = ModelLineup(shard, model, truth, [answers[name] for name in rivals[model]])
        visit(lineup)
        if any(model in names for names in rivals.values()):
            answers[model] = lineup.answers
        del lineup
    visit(truth)
