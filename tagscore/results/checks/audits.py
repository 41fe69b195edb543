"""Checks of a sampled audit: whether all of it came back, and with its topics typed right."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.reshape.sheet_rows import done_pairs
from tagscore.inputs.rows import WEIGHT
from tagscore.inputs.sheets import hint_for, outside_topics, place_of
from tagscore.results.checks.finding import Finding
from tagscore.results.checks.kinds import MOST_NOT_DONE
from tagscore.results.table import derived_from
from tagscore.results.words import count, percent
from tagscore.states.custom.sheet_checks import MENTIONED_TOPICS
from tagscore.states.custom.weights import WEIGHTS, Weights
from tagscore.states.merge.totals import Totals

_MOST_SEARCHED = 200  # unknown topics, since each is held against all known ones
_FAR_OFF = 1.25  # times as much
_SHARE_NOT_DONE = pl.col(WEIGHT).filter(~pl.col("is_done")).sum() / pl.sum(WEIGHT)
_BIAS = "If those are the hard ones, the others flatter every model."


@derived_from(Inputs)
def unfinished_sheets(inputs: Inputs) -> Iterator[Finding]:
    """One sheet may be little of a year's, and all of a window. That is worth a warning."""
    sheets = inputs.sheets
    if sheets is None or sheets["is_done"].all():
        return
    by_file = sheets.group_by("file").agg(share=_SHARE_NOT_DONE.fill_nan(0))
    by_file = by_file.filter(pl.col("share") > 0).sort(-pl.col("share"), "file")
    share = round(sheets.select(_SHARE_NOT_DONE.fill_nan(0)).item(), 12)
    yield Finding(
        None,
        "audit_incomplete",
        f"`done` is not filled for {(~sheets['is_done']).sum():,} of {sheets.height:,} rows, "
        f"with {percent(share)} of the weight, in {some(by_file['file'], 3)}. {_BIAS} Finish them, "
        "or keep a sheet out of `audits` until it is done.",
        share,
        is_warning=(by_file["share"] > MOST_NOT_DONE).any(),
    )


@derived_from(Config, WEIGHTS)
def _weights_without_truth(config: Config, by_source: dict[str, Weights]) -> Iterator[Finding]:
    """Where only some articles have a weight, those are the ones that were drawn."""
    weights = by_source.get(ARTICLES)
    if weights and weights.without_truth and weights.unweighted_articles:
        share = round(weights.without_truth / (weights.without_truth + weights.judged), 12)
        yield Finding(
            None,
            "audit_incomplete",
            f"Truth has no row for {count(weights.articles_without_truth, 'article')} with a "
            f'"{config.weight}", which have {percent(share)} of the weight. {_BIAS} Add their '
            "truth; one without topics needs a row with an empty topic.",
            share,
        )


@derived_from(Config, Inputs, Totals, WEIGHTS)
def _odd_weights(
    config: Config, inputs: Inputs, totals: Totals, by_source: dict[str, Weights]
) -> Iterator[Finding]:
    """Nothing can be told if the models have rows for little more than the sheets' articles."""
    articles = totals.tallies.watched(inputs.calendar.judged).articles
    if inputs.sheets is None or articles < 2 * inputs.sheets.height:
        return
    judged, drawn = by_source[TRUTH].judged, float(inputs.sheets[WEIGHT].sum())
    if judged > _FAR_OFF * articles:
        heaviest = inputs.sheets.sort(WEIGHT, "file", "row").row(-1, named=True)
        yield Finding(
            None,
            "audit_weights",
            f"The sheets stand for {judged:,.0f} articles, and there are only {articles:,}. If two "
            "were drawn from the same days, keep one. If a spreadsheet changed a weight, restore "
            f"it: the largest is {heaviest[WEIGHT]:,g}, in {place_of(heaviest)}.",
        )
    elif not config.dates and _FAR_OFF * drawn < articles:  # with dates, a week may have no sheet
        yield Finding(
            None,
            "audit_weights",
            f"The sheets stand for only {drawn:,.0f} of {articles:,} articles. Either rows were "
            "deleted, or the other articles came later, and nothing here speaks for them.",
            share=0,
        )


@derived_from(Config, Inputs, MENTIONED_TOPICS)
def _mistyped_topics(
    config: Config, inputs: Inputs, mentioned: dict[str, pl.Series]
) -> Iterator[Finding]:
    """Without `topics`, one that no model has may well be real. So it must be near one that is."""
    if inputs.sheets is None:
        return
    pairs = done_pairs(inputs.sheets).drop_nulls("topic")
    if inputs.vocabulary:
        known = set(inputs.vocabulary.topics["topic"])
        unknown = outside_topics(inputs.sheets, config, inputs.vocabulary)
    else:
        known = {topic for each in mentioned.values() for topic in each}
        unknown = pairs.filter(~pairs["topic"].replace(config.aliases).is_in(list(known)))
    firsts = unknown.unique("topic", keep="first", maintain_order=True).head(_MOST_SEARCHED)
    slips = {
        row["topic"]: f'{place_of(row)} has "{row["topic"]}". {hint}'
        for row in firsts.to_dicts()
        if (hint := hint_for(row["topic"], sorted(known)))
    }
    if slips:
        told = list(slips.values())[:5]
        more = f" {len(slips) - len(told):,} more are like that." if len(slips) > 5 else ""
        what = "`topics` does not list" if config.topics else "no model ever has"
        yield Finding(
            None,
            "mistyped_topics",
            f"The sheets have topics that {what}. {' '.join(told)}{more} Correct them; or if they "
            "are real, list them with all others in `topics`.",
            int(unknown["topic"].is_in(list(slips)).sum()) / pairs.height,
        )


CHECKS = (unfinished_sheets, _odd_weights, _weights_without_truth, _mistyped_topics)
