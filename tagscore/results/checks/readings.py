"""Checks of how the inputs are read: what looks as if it were meant otherwise than the config says.

Each message has the line of config that would mend it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.inputs import SHEET_DONE, SHEET_TOPICS, SHEET_WEIGHT, Conditions, Pairs
from tagscore.configs.model import TRUTH, Config, config_key
from tagscore.inputs import suspicions
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.reshape.long_tables import INDICATORS
from tagscore.inputs.reshape.marks import NO_ANSWER, Marks
from tagscore.inputs.reshape.wide_tables import topics_in_where
from tagscore.inputs.sources import Source
from tagscore.results.checks.finding import Finding, model_of
from tagscore.results.checks.spellings import TagsBySource, tags_by_source
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.states.merge.totals import Totals


def _quoted(text: str) -> str:
    """As YAML takes it too."""
    return json.dumps(text, ensure_ascii=False)


@derived_from(Config, Inputs)
def ignored_scores(config: Config, inputs: Inputs) -> Iterator[Finding]:
    for model, spec in config.predictions.items():
        source = inputs.sources[model]
        names = {name for file in source.filled_files for name in source.columns[file.path]}
        names -= {*source.topics, *spec.columns}
        like_scores = sorted(filter(suspicions.is_named_like_a_score, names))
        if like_scores and not source.scored:
            name = like_scores[0]
            having = [file for file in source.filled_files if name in source.columns[file.path]]
            yield Finding(
                model,
                "ignored_score_column",
                f'Every row of {model} counts as predicted, and "{name}" is ignored. If '
                f"it holds scores, set `{config_key(model)}.score: {name}`.",
                share=sum(file.rows for file in having) / sum(file.rows for file in source.files),
            )


@derived_from(Config, Inputs)
def failed_rows(config: Config, inputs: Inputs) -> Iterator[Finding]:
    for model, spec in config.predictions.items():
        column = _find_marking_column(inputs.sources[model])
        # One that mostly stands beside topics means something else, such as an error of spelling.
        if column is None or column.marks.without_topics <= column.marks.with_topics:
            continue
        articles = count(column.marks.without_topics, "article")
        seen = f'"{column.name}" is filled for {articles} to which {model} gives no topics'
        line = column.where(model)
        if column.name == NO_ANSWER:
            seen = f'{model} has nothing in "{spec.topic}", not even an empty list, for {articles}'
            line = f"`{config_key(model)}.skip_unusable: true`"
        yield Finding(
            model,
            "failed_rows",
            f"{seen}, and so their true tags count as missed. If those calls failed, set {line} "
            "and `unanswered: skip`.",
            column.share,
        )


class _MarkingColumn(NamedTuple):
    """A column that marks rows as no answer."""

    name: str
    marks: Marks  # of all files
    share: float  # of the source's articles: those that it marks, and that have no topics

    def where(self, source: str) -> str:
        """The line of config that leaves those rows out."""
        values = ", ".join(map(_quoted, sorted(self.marks.other_values or {""})))
        return f"`{config_key(source)}.where: {{{self.name}: [{values}]}}`"


def _find_marking_column(source: Source, has_raters: bool = False) -> _MarkingColumn | None:
    """The one that marks the most articles without topics. The user's own win a tie.

    Where an article has several raters, its topics may be the others'.
    """
    totals: dict[str, Marks] = defaultdict(Marks)
    for notes in source.notes.values():
        for name, marks in notes.marks.items():
            totals[name].with_topics += marks.with_topics
            totals[name].without_topics += marks.without_topics + has_raters * marks.with_topics
            totals[name].other_values |= marks.other_values
    names = sorted(name for name, marks in totals.items() if marks.without_topics)
    if not names:
        return None
    most = max(names, key=lambda name: (totals[name].without_topics, name != NO_ANSWER))
    articles = sum(notes.articles for notes in source.notes.values())
    return _MarkingColumn(most, totals[most], totals[most].without_topics / articles)


@derived_from(Config, Inputs)
def ignored_truth_column(config: Config, inputs: Inputs) -> Iterator[Finding]:
    """A source has one finding of a kind, so a verdict, which touches every row, comes first."""
    if config.truth and (sheet := _sheet_among(inputs.sources[TRUTH], config.truth)):
        yield Finding(
            None,
            "ignored_truth_column",
            f"{sheet} is a sheet of `tagscore audit`, but as truth its `weight` and `done` are "
            "ignored, and the models' own tags count as true. Name it in `audits`, in place of "
            "`truth`.",
        )
    elif inputs.verdicts:
        name, values = next(iter(inputs.verdicts.items()))
        wanted = ", ".join(suspicions.accepting_values(name, values)) or "the values that accept it"
        held = f" (it holds {some(values)})" if values else ""
        yield Finding(
            None,
            "ignored_truth_column",
            f'Every row of truth counts as true, and "{name}" is ignored{held}. If some rows '
            f"reject their topic, set `truth.positive_if: {{{name}: [{wanted}]}}`.",
        )
    elif config.truth and (
        column := _find_marking_column(inputs.sources[TRUTH], bool(config.rater))
    ):
        articles = count(column.marks.without_topics, "article")
        effect = (
            "where that rater votes against every tag"
            if config.rater
            else "which count as having no topics"
        )
        yield Finding(
            None,
            "ignored_truth_column",
            f'"{column.name}" marks {articles} in truth, {effect}. If '
            f"nobody judged them, set {column.where(TRUTH)} and `population: truth`.",
            column.share,
        )


def _sheet_among(truth: Source, spec: Pairs) -> str | None:
    own = {SHEET_WEIGHT, SHEET_TOPICS, SHEET_DONE}
    paths = (path for path, names in truth.columns.items() if own <= set(names))
    return None if SHEET_DONE in spec.columns else next(paths, None)


@derived_from(Config, Totals)
def _shifted_rows(config: Config, totals: Totals) -> Iterator[Finding]:
    """Numbered rows beside as many ids, of which just one is no row's number."""
    tallies, specs = totals.tallies, config.tag_sources
    for numbered in (name for name, spec in specs.items() if spec.numbered_rows):
        rows = tallies.total(numbered, "articles")
        with_ids = (name for name, spec in specs.items() if not spec.numbered_rows)
        others = [name for name in with_ids if tallies.total(name, "articles") == rows]
        if others and tallies.articles == rows + 1:
            yield Finding(
                model_of(config, numbered),
                "shifted_rows",
                f"The rows of {numbered} are the articles 0 to {rows - 1:,}, and the {rows:,} ids "
                f"of {others[0]} differ from those by one. If they start at 1, every row is held "
                f"against the wrong article: give {numbered} its ids.",
            )


@derived_from(Config, Inputs)
def _unmatched_values(config: Config, inputs: Inputs) -> Iterator[Finding]:
    faults: dict[str | None, list[str]] = {}
    for name, spec in config.sources.items():
        conditions = {"where": spec.where}
        if isinstance(spec, Pairs):
            conditions["positive_if"] = spec.positive_if
        for key, wanted in conditions.items():
            for words in _unmet_conditions(inputs.sources[name], key, wanted):
                faults.setdefault(model_of(config, name), []).append(words)
    for model, words_of_model in faults.items():
        remedy = "Values are compared as exact text, so list each spelling that is meant."
        yield Finding(model, "unmatched_values", f"{' '.join(words_of_model)} {remedy}")


def _unmet_conditions(source: Source, key: str, conditions: Conditions) -> Iterator[str]:
    """Those that no row meets, and those that some rows miss only by their spelling."""
    for column, wanted in conditions.items():
        by_file = (notes.matches.get(f"{key}.{column}", ()) for notes in source.notes.values())
        seen = pl.Series(sorted(set().union(*by_file)), dtype=pl.String)
        others = seen.filter(~seen.is_in(wanted))
        alike = suspicions.plain_spelling(pl.Series(wanted)).implode()
        near = others.filter(suspicions.plain_spelling(others).is_in(alike))
        place = f"{config_key(source.name)}.{key}"
        if len(others) == len(seen) > 0:
            yield f'No row meets {place}: "{column}" holds {some(map(_quoted, others))}.'
        elif len(near):
            yield f'{place} passes over the rows whose "{column}" is {some(map(_quoted, near))}.'


@derived_from(Config, Inputs)
def _blank_cells(config: Config, inputs: Inputs) -> Iterator[Finding]:
    notes = inputs.sources[TRUTH].notes if config.truth and not config.truth.unlisted else {}
    blanks = {path: noted.first_blank for path, noted in notes.items() if noted.first_blank}
    if blanks and any(noted.has_zeros for noted in notes.values()):
        path, (column, article) = min(blanks.items())
        yield Finding(
            None,
            "blank_cells",
            f'{path} has blank cells beside its zeros, such as "{column}" for the article '
            f'"{article}". They count as 0. If nobody checked those, set `truth.unlisted: '
            "unknown`; if they mean no, set `truth.unlisted: negative`.",
        )


@derived_from(Config, Inputs, tags_by_source)
def _conditions_as_topics(config: Config, inputs: Inputs, tags: TagsBySource) -> Iterator[Finding]:
    for source, spec in config.tag_sources.items():
        others = {name: other for name, other in config.tag_sources.items() if name != source}
        elsewhere = {
            topic
            for name, other in others.items()
            for topic in (*tags[name]["topic"], *inputs.sources[name].topics)
            if topic not in other.where
        }
        named = inputs.sources[source].topics.intersection(topics_in_where(spec))
        alone = sorted(name for name in named if config.rename(name) not in elsewhere)
        if others and alone:
            yield Finding(
                model_of(config, source),
                "condition_as_topic",
                f'The column "{alone[0]}" of {source} counts as a topic, though `where` selects by '
                f"it. If it only selects rows, add it to `{config_key(source)}.ignore`.",
            )


@derived_from(Config, Inputs, Totals, tags_by_source)
def _indicator_topics(
    config: Config, inputs: Inputs, totals: Totals, by_source: TagsBySource
) -> Iterator[Finding]:
    for source, tags in by_source.items():
        topics = tags["topic"]
        repeated = totals.tallies.judged(inputs.calendar.judged).total(source, "repeated_rows")
        if repeated and topics.is_in(INDICATORS).all():
            words = "has only the topics 0 and 1, which repeat within articles"
        elif topics.str.contains(suspicions.ROW_OF_INDICATORS).all():
            words = "has only topics like 1 0 0"
        else:
            continue
        if len(topics):
            yield Finding(
                model_of(config, source),
                "indicator_topics",
                f"{source} {words}. If those are rows of an indicator matrix, every number is "
                f"wrong: save each place as a column, and set `{config_key(source)}.layout: wide`.",
            )


@derived_from(Config, Totals, tags_by_source)
def _joined_topics(config: Config, totals: Totals, by_source: TagsBySource) -> Iterator[Finding]:
    """Topics that the config lists are meant as they are."""
    known = set(totals.vocabulary["topic"])
    true = by_source[TRUTH]["topic"] if config.truth else pl.Series(dtype=pl.String)
    for source, tags in by_source.items():
        topics = tags.filter(~pl.col("is_listed"))["topic"]
        joined, remedy = _find_joined(config_key(source), topics, true, known)
        if joined and not (source == TRUTH and config.audits):  # those are `mistyped_topics`
            touched = tags.filter(pl.col("topic").is_in(joined))
            yield Finding(
                model_of(config, source),
                "joined_topics",
                f"In {source}, these count as one topic each, but look like more than that: "
                f"{', '.join(map(repr, joined[:3]))}. If they are more, set {remedy}.",
                share=int(touched["tags"].sum()) / int(tags["tags"].sum()),
            )


def _find_joined(
    key: str, topics: pl.Series, true: pl.Series, known: set[str]
) -> tuple[list[str], str]:
    """Those of an input's topics that look like more than one, and what would part them."""
    scored = topics.filter(topics.str.contains(suspicions.WITH_ITS_SCORE))
    if len(scored) > len(topics) / 2 and not scored.is_in(true.implode()).any():
        separator = scored.str.extract(suspicions.WITH_ITS_SCORE)[0]
        return scored.to_list(), f"`{key}.score_separator: {_quoted(separator)}`"
    plainly = topics.filter(topics.str.contains(suspicions.JOINED)).to_list()
    if found := suspicions.find_separator(topics, known):
        separator, joined = found
        return list(dict.fromkeys(joined + plainly)), f"`{key}.separator: {_quoted(separator)}`"
    return plainly, f'`{key}.separator: "|"`, or for lists `{key}.layout: list_text`'


CHECKS = (
    ignored_scores,
    failed_rows,
    ignored_truth_column,
    _shifted_rows,
    _unmatched_values,
    _conditions_as_topics,
    _blank_cells,
    _indicator_topics,
    _joined_topics,
)
