"""Checks of what editors saw and said: truth that is partial, one-sided or of several minds."""

import json
from collections.abc import Iterable, Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.reshape.raters import rater_column
from tagscore.inputs.suspicions import may_be_a_verdict, says_neither_yes_nor_no, says_no, says_yes
from tagscore.metrics.metric import fn, tp
from tagscore.results.agreement import Agreement, raters_agreement
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.results.words import count, percent
from tagscore.states.catalog import RATERS, VOTES
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

_FEWEST_PAIRS = 50
_NEARLY_ALL = 0.98
_HARDLY_AGREE = 0.1  # as Krippendorff's alpha


@derived_from(Config, Inputs, Totals, Sums)
def _one_sided_truth(
    config: Config, inputs: Inputs, totals: Totals, sums: Sums
) -> Iterator[Finding]:
    """A rejection shows that editors were shown a pair, and leaves open whether they saw others."""
    votes = sums.rows(VOTES)
    if config.truth is None or config.truth.unlisted or votes is None:
        return
    counts = votes.select(pl.sum("pairs", "rejected", "proposed", "rejected_others"), pl.len())
    pairs, rejected, proposed, rejected_others, topics = counts.collect().row()
    if pairs < _FEWEST_PAIRS or not rejected:
        return
    is_every_cell = pairs >= _NEARLY_ALL * topics * _labelled_articles(inputs, totals)
    if proposed >= _NEARLY_ALL * pairs:
        sign = f"{percent(proposed / pairs)} of them are a model's tags"
    elif rejected_others > (1 - _NEARLY_ALL) * pairs and not is_every_cell:
        sign = f"{rejected_others:,} of the rejected ones were proposed by no model of this run"
    else:
        return
    yield Finding(
        None,
        "one_sided_truth",
        f"Truth confirms or rejects {pairs:,} pairs, and {sign}. A tag that editors never saw then "
        "counts as invented, and one that nobody proposed is never missed. If they judged only "
        "what they were shown, set `truth.unlisted: unknown`. If they also looked for other "
        "topics, set `truth.unlisted: negative`.",
    )


@derived_from(Config, Inputs, Totals)
def _rejections_left_out(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """The same truth, with a `where` that hides its rejections."""
    truth = config.truth
    if truth is None or truth.unlisted or truth.positive_if or inputs.has_votes:
        return
    for column, wanted in truth.where.items():
        dropped = _values_seen(inputs, f"where.{column}") - set(wanted)
        if may_be_a_verdict(column) and any(map(says_no, dropped)):
            for model, counts in totals.topic_counts.items():
                found, true = counts.select(tp.sum(), true=(tp + fn).sum()).row()
                if true >= _FEWEST_PAIRS and found >= _NEARLY_ALL * true:
                    yield Finding(
                        None,
                        "one_sided_truth",
                        f'`truth.where` leaves out the rows whose "{column}" says no, and '
                        f"{percent(found / true)} of the others are tags of {model}. If editors "
                        "judged only what they were shown, make that `positive_if`, and set "
                        "`truth.unlisted: unknown`. Otherwise set `truth.unlisted: negative`.",
                    )
                    return


def _labelled_articles(inputs: Inputs, totals: Totals) -> int:
    return totals.tallies.judged(inputs.calendar.judged).total(TRUTH, "articles")


def _values_seen(inputs: Inputs, condition: str) -> set[str]:
    notes = inputs.sources[TRUTH].notes.values()
    return {value for each in notes for value in each.matches.get(condition, ())}


@derived_from(Config, Inputs, Totals, RATERS)
def _several_raters(
    config: Config, inputs: Inputs, totals: Totals, raters: pl.LazyFrame
) -> Iterator[Finding]:
    shared, disputed = raters.select(pl.sum("shared_articles", "disputed_articles")).collect().row()
    labelled = _labelled_articles(inputs, totals)
    if shared and not config.rater:
        column = _unused_rater(config, inputs)
        words = (
            f'"{column}" differs within {count(shared, "article")} of truth, where a tag is true '
            "if anyone gave it. If each of them judged the whole article, set `truth.rater: "
            f"{column}` to go by the majority."
        )
        yield Finding(None, "several_raters", words, max(shared, disputed) / labelled)
    elif disputed:
        words = (
            f"In truth, a pair is both accepted and rejected in {count(disputed, 'article')}, and "
            "counts as accepted. If one answer replaces the other, keep it with `truth.where`."
        )
        if not config.rater:
            words += " If they are by different people, name that column in `truth.rater`."
        yield Finding(None, "several_raters", words, disputed / labelled)


@derived_from(Config, Inputs, Totals, RATERS, raters_agreement)
def _raters_disagree(
    config: Config, inputs: Inputs, totals: Totals, raters: pl.LazyFrame, found: Agreement | None
) -> Iterator[Finding]:
    if (
        found
        and found.overall is not None
        and found.overall < _HARDLY_AGREE
        and not config.is_masked
    ):
        shared = raters.select(pl.sum("shared_articles")).collect().item()
        yield Finding(
            None,
            "raters_disagree",
            f"In the {count(shared, 'article')} with several raters, those agree about as often as "
            f'chance would, so most of their tags count as false. If "{config.rater}" only says '
            "who added a tag, remove `truth.rater`. If each judged only some pairs, set "
            "`truth.unlisted: unknown`.",
            shared / _labelled_articles(inputs, totals),
        )


def _unused_rater(config: Config, inputs: Inputs) -> str | None:
    assert config.truth
    truth = inputs.sources[TRUTH]
    names = (name for file in truth.files for name in [*truth.columns[file.path], *file.partition])
    return rater_column(names, config.truth)


@derived_from(Config, Inputs)
def unclear_answers(config: Config, inputs: Inputs) -> Iterator[Finding]:
    """Under a mask, every answer but those of `positive_if` is a no."""
    conditions = config.truth.positive_if if config.truth and config.is_masked else {}
    for column, wanted in conditions.items():
        seen = _values_seen(inputs, f"positive_if.{column}")
        others, spellings = seen - set(wanted), {value.casefold() for value in wanted}
        is_turned_round = any(map(says_no, wanted))  # as in {rejected: no}
        agreeing = sorted(
            value
            for value in others
            if value.casefold() in spellings or (says_yes(value) and not is_turned_round)
        )
        if doubtful := agreeing:
            meaning, line = "yes", f"positive_if: {{{column}: {_as_list([*wanted, *agreeing])}}}"
        elif doubtful := sorted(filter(says_neither_yes_nor_no, others)):
            meaning, line = "nothing", f"where: {{{column}: {_as_list(seen - set(doubtful))}}}"
        else:
            continue
        yield Finding(
            None,
            "unclear_answers",
            f'The rows of truth whose "{column}" is {some(doubtful)} count as saying no. If they '
            f"say {meaning}, set `truth.{line}`.",
        )
        return


def _as_list(values: Iterable[str]) -> str:
    return json.dumps(sorted(values), ensure_ascii=False)


CHECKS = (
    _one_sided_truth,
    _rejections_left_out,
    _several_raters,
    _raters_disagree,
    unclear_answers,
)
