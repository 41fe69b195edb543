"""Checks of how the inputs are read: what looks as if it were meant otherwise than the config says.

Each message has the line of config that would mend it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.inputs import Conditions, Pairs
from tagscore.configs.model import TRUTH, Config, config_key
from tagscore.inputs import suspicions
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.reshape.long_tables import INDICATORS
from tagscore.inputs.reshape.marks import Marks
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
    for model in config.predictions:
        marked = _most_marked(inputs.sources[model])
        if marked and marked.marks.without_topics > marked.marks.with_topics:
            yield Finding(
                model,
                "failed_rows",
                f'"{marked.column}" is filled for {count(marked.articles, "article")} to which '
                f"{model} "
                "gives no topics, and so their true tags count as missed. If those calls failed, "
                f"set {marked.condition(model)} and `unanswered: skip`.",
                marked.share,
            )


class _Marked(NamedTuple):
    column: str
    marks: Marks  # of all files
    articles: int
    share: float

    def condition(self, source: str) -> str:
        """The line of config that leaves those rows out."""
        values = ", ".join(map(_quoted, sorted(self.marks.other_values or {""})))
        return f"`{config_key(source)}.where: {{{self.column}: [{values}]}}`"


def _most_marked(source: Source) -> _Marked | None:
    """Of its columns that mark rows as no answer."""
    totals: dict[str, Marks] = defaultdict(Marks)
    for notes in source.notes.values():
        for column, marks in notes.marks.items():
            totals[column].with_topics += marks.with_topics
            totals[column].without_topics += marks.without_topics
            totals[column].other_values |= marks.other_values
    most = max(sorted(totals), key=lambda name: totals[name].without_topics, default=None)
    if most is None or not (articles := totals[most].without_topics):
        return None
    share = articles / sum(notes.articles for notes in source.notes.values())
    return _Marked(most, totals[most], articles, share)


@derived_from(Config, Inputs)
def ignored_verdicts(config: Config, inputs: Inputs) -> Iterator[Finding]:
    if config.truth is None:
        return
    skipped = _most_marked(inputs.sources[TRUTH])
    if skipped and not inputs.verdicts:
        yield Finding(
            None,
            "ignored_truth_column",
            f'"{skipped.column}" marks {count(skipped.articles, "article")} in truth, which count '
            "as "
            f"having no topics. If nobody judged them, set {skipped.condition(TRUTH)} and "
            "`population: truth`.",
            skipped.share,
        )
    for name, values in list(inputs.verdicts.items())[:1]:
        wanted = suspicions.accepting_values(name, values)
        held = f" (it holds {some(values)})" if values else ""
        yield Finding(
            None,
            "ignored_truth_column",
            f'Every row of truth counts as true, and "{name}" is ignored{held}. If some rows '
            f"reject their topic, set `truth.positive_if: {{{name}: "
            f"[{', '.join(wanted) or 'the values that accept it'}]}}`.",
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


@derived_from(Inputs)
def _blank_cells(inputs: Inputs) -> Iterator[Finding]:
    notes = inputs.sources[TRUTH].notes if TRUTH in inputs.sources else {}
    blanks = {path: noted.first_blank for path, noted in notes.items() if noted.first_blank}
    if blanks and any(noted.has_zeros for noted in notes.values()):
        path, (column, article) = min(blanks.items())
        yield Finding(
            None,
            "blank_cells",
            f'{path} has blank cells beside its zeros, such as "{column}" for the article '
            f'"{article}". They count as 0. If nobody checked those, fill them in, or leave the '
            f"topic out with truth.ignore: [{column}]",
        )


@derived_from(Config, Inputs, tags_by_source)
def _conditions_as_topics(config: Config, inputs: Inputs, tags: TagsBySource) -> Iterator[Finding]:
    for source, spec in config.tag_sources.items():
        others = [name for name in tags if name != source]
        elsewhere = {
            topic
            for name in others
            for topic in (*tags[name]["topic"], *inputs.sources[name].topics)
        }
        named = inputs.sources[source].topics.intersection(topics_in_where(spec))
        if others and (
            alone := sorted(name for name in named if config.rename(name) not in elsewhere)
        ):
            yield Finding(
                model_of(config, source),
                "condition_as_topic",
                f'The column "{alone[0]}" of {source} counts as a topic, which no other input has. '
                f"If it only selects rows, add it to `{config_key(source)}.ignore`.",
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
        if joined:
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
    *(ignored_scores, failed_rows, ignored_verdicts, _unmatched_values, _conditions_as_topics),
    *(_blank_cells, _indicator_topics, _joined_topics),
)
