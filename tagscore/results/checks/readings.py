"""Checks of how the inputs are read: what looks as if it were meant otherwise than the config says.

Each message has the line of config that would mend it.
"""

import json
from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.inputs import Conditions, Pairs
from tagscore.configs.model import TRUTH, Config, config_key
from tagscore.inputs import suspicions
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.shapes import INDICATORS
from tagscore.inputs.sources import Source
from tagscore.metrics.metric import fp, tp
from tagscore.results.checks.finding import Finding, model_of
from tagscore.results.table import derived_from
from tagscore.states.totals import Totals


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


@derived_from(Inputs)
def ignored_verdicts(inputs: Inputs) -> Iterator[Finding]:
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


def _tags_by_source(config: Config, totals: Totals) -> dict[str, pl.DataFrame]:
    """One row per topic that the source gives to any article: topic, tags."""
    tags = {TRUTH: totals.true_tags.select("topic", tags="articles")}
    for model, counts in totals.topic_counts.items():
        tags[model] = counts.select("topic", tags=tp + fp)
    return {source: tags[source].filter(pl.col("tags") > 0) for source in config.tag_sources}


@derived_from(Config, Inputs, Totals)
def _indicator_topics(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    for source, tags in _tags_by_source(config, totals).items():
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


@derived_from(Config, Totals)
def _joined_topics(config: Config, totals: Totals) -> Iterator[Finding]:
    """Where the config lists the topics, they are meant as they are."""
    if config.topics:
        return
    known, by_source = set(totals.vocabulary["topic"]), _tags_by_source(config, totals)
    true = by_source[TRUTH]["topic"] if config.truth else pl.Series(dtype=pl.String)
    for source, tags in by_source.items():
        joined, remedy = _find_joined(config_key(source), tags["topic"], true, known)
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
    *(ignored_scores, ignored_verdicts, _unmatched_values),
    *(_blank_cells, _indicator_topics, _joined_topics),
)
