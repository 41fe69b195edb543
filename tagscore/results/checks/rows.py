"""Checks of what became of the inputs' rows: those that repeat, are left out or match nothing."""

from collections.abc import Iterator

from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.shards.segments import COUNTED, UNDATED, UNJUDGED, UNLISTED
from tagscore.states.first_ids import FIRST_IDS
from tagscore.states.totals import Totals

_FEW_SHARED = 0.05  # of the smaller side's ids


def _as_model(source: str) -> str | None:
    return None if source == TRUTH else source


@derived_from(Config, Inputs, Totals)
def _repeated_rows(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    for source in config.tag_sources:
        judged = totals.tallies.judged(inputs.calendar.judged_for(source))
        if repeated := judged.total(source, "repeated_rows"):
            yield Finding(
                _as_model(source),
                "duplicate_pairs",
                f"{source} repeats an (article, topic) pair in {count(repeated, 'row')}. Each pair "
                "counts once. Unless aliases merged them, check whether a job wrote its output "
                "twice.",
            )


@derived_from(Config, Inputs, Totals)
def _rows_left_out(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    causes = {
        "for articles that are not in `articles`": (UNLISTED, "all_rows"),
        "for articles that are not in truth": (UNJUDGED, "all_rows"),
        "for articles without a date": (UNDATED, "all_rows"),
        "with topics outside `topics`": (COUNTED, "unknown_rows"),
        "dated outside their topic's lifespan": (COUNTED, "untimely_rows"),
    }
    for source in config.tag_sources:
        tallies, left_out = totals.tallies.within(inputs.calendar.judged_for(source)), []
        for cause, (status, column) in causes.items():
            is_expected = status == UNJUDGED and config.articles  # of a sampled audit
            if not is_expected and (rows := tallies.with_status(status).total(source, column)):
                left_out.append(f"{count(rows, 'row')} {cause}")
        if left_out:
            yield Finding(
                _as_model(source),
                "rows_left_out",
                f"Left out of {source}: {'; '.join(left_out)}. Check that this is intended.",
            )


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
                "so write them the same way.",
            )


CHECKS = (_repeated_rows, _rows_left_out, _undated_articles, _few_shared_ids)
