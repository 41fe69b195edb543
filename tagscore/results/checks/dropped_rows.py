"""Checks of what became of the inputs' rows: those that repeat, are left out or match nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from tagscore.configs.model import ARTICLES, TRUTH, Config, config_key
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED, UNDATED, UNJUDGED, UNLISTED
from tagscore.results.checks.finding import Finding, accepting, model_of
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.table import derived_from
from tagscore.results.words import count, listed, percent
from tagscore.states.custom.first_ids import FIRST_IDS
from tagscore.states.merge.totals import Tallies, Totals

_FEW_SHARED = 0.05  # of the smaller side's ids


@derived_from(Config, Inputs, Totals)
def _repeated_rows(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """One night's rerun is little of an archive, and all of a window. That is worth a warning."""
    for source in config.tag_sources:
        judged = totals.tallies.judged(inputs.calendar.judged_for(source))
        repeated = judged.total(source, "repeated_rows")
        if not repeated:
            continue
        words = (
            f"{source} repeats an (article, topic) pair in {count(repeated, 'row')}. Each pair "
            "counts once. "
        )
        windows = [judged.within(Days(first)) for first in inputs.calendar.windows.values()]
        is_warning = any(_share_disagreeing(each, source) > LARGE_SHARE for each in windows)
        if disagreeing := judged.total(source, "disagreeing_articles"):
            words += (
                f"In {count(disagreeing, 'article')} the repeats disagree, as when two runs of a "
                "job lie side by side, and the model then gets the best of both. If so, remove one "
                f"run, or choose it with `{config_key(source)}.where` or a narrower path."
            )
        elif _may_be_two_runs(judged, source):
            is_warning = True
            words += (
                "With one topic to an article, a copy of some rows looks just like a second run, "
                "which gives the model the best of both. Check whether a job ran twice."
            )
        else:
            words += "Unless aliases merged them, check whether a job wrote its output twice."
        share = _share_disagreeing(judged, source)
        yield Finding(model_of(config, source), "duplicate_pairs", words, share, is_warning)


def _share_disagreeing(tallies: Tallies, model: str) -> float:
    """Of its articles. Those whose repeats cannot tell are taken to disagree as often as others."""
    disagreeing, copied, ambiguous = (
        tallies.total(model, f"{kind}_articles") for kind in ("disagreeing", "copied", "ambiguous")
    )
    if not disagreeing:
        return 0
    return disagreeing * (1 + ambiguous / (disagreeing + copied)) / tallies.total(model, "articles")


def _may_be_two_runs(tallies: Tallies, model: str) -> bool:
    """Whether many articles have repeats and many have none, and no repeat shows a copy."""
    ambiguous = tallies.total(model, "ambiguous_articles") / tallies.total(model, "articles")
    return LARGE_SHARE < ambiguous < 1 - LARGE_SHARE and not tallies.total(model, "copied_articles")


@derived_from(Config, Inputs, Totals)
def _several_answers(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    """A second list that shares a topic with the first shows as a repeat. This finds the others."""
    tallies = totals.tallies
    for model in config.predictions:
        lists = sum(notes.filled_lists for notes in inputs.sources[model].notes.values())
        articles = tallies.total(model, "articles_with_topics")
        may_repeat = ("repeated_rows", "unknown_rows", "untimely_rows")
        further = lists - articles - sum(tallies.total(model, rows) for rows in may_repeat)
        if further > 0:
            yield Finding(
                model,
                "several_answers",
                f"{model} has {lists:,} lists of topics for {count(articles, 'article')}, and an "
                "article gets the topics of all its lists. If calls were repeated or a job ran "
                f"twice, keep one each, with `{config_key(model)}.where` or a narrower path.",
                share=min(1, further / max(1, articles)),
            )


class Unlisted(NamedTuple):
    """The articles with truth that `articles` lacks."""

    articles: int
    share: float  # of all with truth


@derived_from(Inputs, Totals)
def unlisted_truth(inputs: Inputs, totals: Totals) -> Unlisted:
    """If `articles` gives the dates, they have none, and so are held against those of all days."""
    tallies = totals.tallies.within(inputs.calendar.judged)
    unlisted = tallies.with_status(UNLISTED)
    if unlisted.rows[DAY].is_null().all():
        tallies = totals.tallies
    articles = unlisted.total(TRUTH, "articles")
    return Unlisted(articles, articles / max(1, tallies.total(TRUTH, "articles")))


@derived_from(Config, Inputs, Totals, unlisted_truth)
def _rows_left_out(
    config: Config, inputs: Inputs, totals: Totals, unlisted: Unlisted
) -> Iterator[Finding]:
    causes = {
        "for articles that are not in `articles`": (UNLISTED, "all_rows"),
        "for articles that are not in truth": (UNJUDGED, "all_rows"),
        "for articles without a date": (UNDATED, "all_rows"),
        "with topics outside `topics`": (JUDGED, "unknown_rows"),
        "dated outside their topic's lifespan": (JUDGED, "untimely_rows"),
    }
    for source in config.tag_sources:
        tallies, left_out = totals.tallies.within(inputs.calendar.judged_for(source)), []
        for cause, (status, column) in causes.items():
            is_expected = status == UNJUDGED and config.is_sampled
            if not is_expected and (rows := tallies.with_status(status).total(source, column)):
                left_out.append(f"{count(rows, 'row')} {cause}")
        if not left_out:
            continue
        words = f"Left out of {source}: {'; '.join(left_out)}."
        large = list(_large_losses(source, tallies.with_status(JUDGED), unlisted))
        if large:
            accepted = accepting(config, "rows_left_out")
            words += f" That is {listed(large)}. If this is intended, set {accepted}."
        else:
            words += " Check that this is intended."
        yield Finding(model_of(config, source), "rows_left_out", words, is_warning=bool(large))


def _large_losses(source: str, judged: Tallies, unlisted: Unlisted) -> Iterator[str]:
    """That a model also has rows for articles that are not judged is no loss."""
    if source == TRUTH and unlisted.share > LARGE_SHARE:
        yield f"{percent(unlisted.share)} of the articles with truth"
    rows = judged.total(source, "all_rows")
    dropped = judged.total(source, "unknown_rows") + judged.total(source, "untimely_rows")
    if dropped > LARGE_SHARE * rows:
        yield f"{percent(dropped / rows)} of its rows for the judged articles"


@derived_from(Config, Totals)
def _undated_articles(config: Config, totals: Totals) -> Iterator[Finding]:
    undated = totals.tallies.with_status(UNDATED).total(ARTICLES, "articles")
    if config.dates and undated:
        yield Finding(
            None,
            "undated_articles",
            f"`articles` lists {count(undated, 'article')} without a date, which every number "
            f'leaves out. Give each a "{config.dates.column}" in `articles`.',
        )


@derived_from(Config, Inputs, Totals, FIRST_IDS)
def _few_shared_ids(
    config: Config, inputs: Inputs, totals: Totals, ids: dict[str, str]
) -> Iterator[Finding]:
    """Ids that match nothing may have no day, or a wrong one, so a model's count on any day."""
    tallies = totals.tallies
    for model in config.predictions:
        labelled = tallies.within(inputs.calendar.judged_for(model)).total(TRUTH, "articles")
        fewest = min(labelled, tallies.total(model, "articles"))
        shared = tallies.total(model, "labelled_articles")
        if shared < _FEW_SHARED * fewest:
            yield Finding(
                model,
                "few_shared_ids",
                f"Truth and {model} share {count(shared, 'id')}. Truth has ids like "
                f'"{ids[TRUTH]}", and {model} like "{ids[model]}". Ids are compared as exact text, '
                "so write them the same way, or name the right column in "
                f"`{config_key(model)}.article`.",
            )


@derived_from(Config, Inputs, Totals)
def _empty_cluster(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    judged = totals.tallies.judged(inputs.calendar.judged)
    if config.cluster and not judged.total(ARTICLES, "clustered_articles"):
        yield Finding(
            None,
            "empty_cluster",
            f'"{config.cluster}" is empty for all {count(judged.articles, "article")}, so each '
            "counts as a story of its own. Fill it, or take `articles.cluster` out.",
        )


CHECKS = (
    _empty_cluster,
    _repeated_rows,
    _several_answers,
    _rows_left_out,
    _undated_articles,
    _few_shared_ids,
)
