"""Checks of what editors saw and said: truth that is partial, one-sided or of several minds."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.reshape.raters import rater_column
from tagscore.inputs.suspicions import says_neither_yes_nor_no
from tagscore.metrics.metric import estimated
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.results.words import count, percent
from tagscore.states.catalog import RATERS, VOTES
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

_FEWEST_PAIRS = 50
_NEARLY_ALL = 0.98
_NEGLIGIBLE = 0.01  # of a model's tags
_ROUNDING = 12  # digits


@derived_from(Config, VOTES)
def _one_sided_truth(config: Config, votes: pl.LazyFrame) -> Iterator[Finding]:
    pairs, rejected, proposed = (
        votes.select(pl.sum("pairs", "rejected", "proposed")).collect().row()
    )
    is_one_sided = pairs >= _FEWEST_PAIRS and rejected and proposed >= _NEARLY_ALL * pairs
    if is_one_sided and config.truth and config.truth.unlisted is None:
        yield Finding(
            None,
            "one_sided_truth",
            f"Truth confirms or rejects {pairs:,} pairs, and {percent(proposed / pairs)} of them "
            "are a model's tags. A tag that editors never saw then counts as invented, and one "
            "that nobody proposed is never missed. If they judged only what they were shown, set "
            "`truth.unlisted: unknown`. If they also looked for other topics, set `truth.unlisted: "
            "negative`.",
        )


@derived_from(Config, Inputs, Totals, RATERS)
def _several_raters(
    config: Config, inputs: Inputs, totals: Totals, raters: pl.LazyFrame
) -> Iterator[Finding]:
    sums = raters.select(pl.sum("shared_articles", "disputed_articles")).collect()
    shared, disputed = sums.row()
    labelled = totals.tallies.judged(inputs.calendar.judged).total(TRUTH, "articles")
    both = f"a pair is both accepted and rejected in {count(disputed, 'article')}"
    if config.rater:
        shared, words = 0, f"By the same rater, {both}, and counts as accepted. Keep one answer."
    elif shared:
        column = _unused_rater(config, inputs)
        words = (
            f'"{column}" differs within {count(shared, "article")} of truth, where a tag is true '
            f"if anyone gave it. To go by the majority, set `truth.rater: {column}`."
        )
    else:
        words = (
            f"In truth, {both}, and counts as true. To go by the majority, name the column that "
            "says whose answer a row is, in `truth.rater`; or else keep only the final answers."
        )
    if shared or disputed:
        yield Finding(None, "several_raters", words, max(shared, disputed) / labelled)


def _unused_rater(config: Config, inputs: Inputs) -> str | None:
    assert config.truth
    truth = inputs.sources[TRUTH]
    names = (name for file in truth.files for name in [*truth.columns[file.path], *file.partition])
    return rater_column(names, config.truth)


@derived_from(Config, Inputs)
def abstentions(config: Config, inputs: Inputs) -> Iterator[Finding]:
    """Without a mask, it makes no difference whether a row says no or nothing."""
    for column, wanted in (
        config.truth.positive_if.items() if config.truth and config.is_masked else ()
    ):
        notes = inputs.sources[TRUTH].notes.values()
        seen = {value for each in notes for value in each.matches.get(f"positive_if.{column}", ())}
        if unsure := sorted(filter(says_neither_yes_nor_no, seen - set(wanted))):
            kept = json.dumps(sorted(seen - set(unsure)), ensure_ascii=False)
            yield Finding(
                None,
                "unsure_answers",
                f'The rows of truth whose "{column}" is {some(unsure)} count as saying no. If they '
                f"say nothing, set `truth.where: {{{column}: {kept}}}`.",
            )
            return


class _Tags(NamedTuple):
    """A model's weighted counts, under a mask."""

    tp: float
    errors: float
    verified: float
    unverified: float

    @classmethod
    def of(cls, totals: Totals, model: str) -> "_Tags":
        counts = totals.topic_counts[model].select(
            estimated("tp").sum(), (estimated("fp") + estimated("fn")).sum()
        )
        tags = totals.verified[model].select(
            estimated("verified_tags").sum(), estimated("unverified_tags").sum()
        )
        return cls(*counts.row(), *tags.row())

    def f1(self, right: float = 0, wrong: float = 0) -> float:
        """With that many more right tags and errors."""
        hits = 2 * (self.tp + right)
        return hits / (hits + self.errors + wrong or 1)

    def may_turn(self, rival: "_Tags") -> bool:
        """Whether the unverified tags that the rival cannot share may reverse their order."""
        own = self.unverified - rival.unverified
        lead = round(self.f1() - rival.f1(), _ROUNDING)
        if own <= _NEGLIGIBLE * (self.verified + self.unverified) or not lead:
            return False
        if lead > 0:
            return self.f1(wrong=own) < rival.f1()
        return self.f1(right=own) > rival.f1(wrong=own)


@derived_from(Config, Inputs, Sums)
def _unverified_tags(config: Config, inputs: Inputs, sums: Sums) -> Iterator[Finding]:
    totals = sums.totals
    for model, verified in totals.verified.items():
        tags = _Tags.of(totals, model)
        if not tags.unverified:
            continue
        share = round(tags.unverified / (tags.verified + tags.unverified), _ROUNDING)
        words = (
            f"Truth says nothing of {count(int(verified['unverified_tags'].sum()), 'tag')} of "
            f"{model} ({percent(share)}), which every number leaves out."
        )
        if rival := _rival_that_they_decide(config, sums, model):
            words += f" They can decide whether it beats {rival}."
            share = 1
        words += " `tagscore audit --unverified` lists them for editors."
        judged = totals.tallies.judged(inputs.calendar.judged_for(model))
        if judged.total(model, "labelled_articles") < judged.total(model, "articles") / 2:
            words += " If editors check only a sample of the articles, set `population: truth`."
        yield Finding(model, "unverified_tags", words, share)


def _rival_that_they_decide(config: Config, sums: Sums, model: str) -> str | None:
    for rival in config.predictions:
        if {model, rival} in config.model_pairs:
            shared = sums.shared_by(model, rival).totals
            if _Tags.of(shared, model).may_turn(_Tags.of(shared, rival)):
                return rival
    return None


CHECKS = (_one_sided_truth, _several_raters, abstentions, _unverified_tags)
