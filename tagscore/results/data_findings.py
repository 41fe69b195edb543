"""Findings about the inputs: what would make a score mean something else than it seems to."""

import re
from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ALL, ARTICLES, RECENT, TRUTH, config_key
from tagscore.inputs.shapes import JOINED
from tagscore.outputs.store import history
from tagscore.results.evidence import Evidence, Finding
from tagscore.results.words import count
from tagscore.runtime.run import Run
from tagscore.shards.groups import filled
from tagscore.shards.segments import COUNTED, OUTSIDE, UNDATED

_SCORE_LIKE = re.compile(
    r"(^|[_ ])(p|score|conf|confidence|prob|proba|probability|logit)s?($|[_ ])", re.I
)
_FEW_SHARED = 0.05  # of the smaller side's ids


def find(run: Run, evidence: Evidence) -> Iterator[Finding]:
    for source in [TRUTH, *run.config.predictions]:
        yield from _rows(run, evidence, source)
    yield from _undated(run, evidence)
    yield from _unmatched(run, evidence)
    for model in run.config.predictions:
        yield from _ids(run, evidence, model)
        yield from _ignored_scores(evidence, model)
    yield from _arrivals(run, evidence)
    yield from _near_duplicates(evidence.sums.vocabulary)
    yield from _joined(evidence.sums.vocabulary)
    yield from _topic_changes(run, evidence.sums.vocabulary)


def _tally(evidence: Evidence, source: str, column: str, *statuses: str) -> int:
    rows = evidence.sums.tallies.filter(pl.col("status").is_in(statuses), source=source)
    return int(rows[column].sum())


def _rows(run: Run, evidence: Evidence, source: str) -> Iterator[Finding]:
    model = source if source in run.config.predictions else None
    if repeated := _tally(evidence, source, "repeated_rows", COUNTED):
        yield Finding(
            model,
            "duplicate_pairs",
            f"{source} repeats an (article, topic) pair in {count(repeated, 'row')}. Each pair "
            "counts once. Unless aliases merged them, check whether a job wrote its output twice.",
        )
    population = "`articles`" if run.config.articles else "truth"
    causes = {
        f"for articles that are not in {population}": _tally(evidence, source, "all_rows", OUTSIDE),
        "for articles without a date": _tally(evidence, source, "all_rows", UNDATED),
        "with topics outside `topics`": _tally(evidence, source, "unknown_rows", COUNTED),
    }
    if left_out := [f"{count(rows, 'row')} {cause}" for cause, rows in causes.items() if rows]:
        yield Finding(
            model,
            "rows_left_out",
            f"Left out of {source}: {'; '.join(left_out)}. Check that this is intended.",
        )


def _undated(run: Run, evidence: Evidence) -> Iterator[Finding]:
    if run.config.dates and (undated := _tally(evidence, ARTICLES, "articles", UNDATED)):
        yield Finding(
            None,
            "undated_articles",
            f"`articles` lists {count(undated, 'article')} without a date, which every number "
            f'leaves out. Give each a "{run.config.dates.column}" in `articles`.',
        )


def _unmatched(run: Run, evidence: Evidence) -> Iterator[Finding]:
    config, known = run.config, evidence.sums.vocabulary["topic"].implode()
    named = {
        f"{config_key(model)}.thresholds": table["topic"].drop_nulls()
        for model, table in evidence.inputs.thresholds.items()
    }
    if config.costs:
        named["costs"] = pl.Series(list(map(config.rename, config.costs.topics)), dtype=pl.String)
    absent = {key: topics.filter(~topics.is_in(known)) for key, topics in named.items()}
    if listed := [f"{key} names {some(it, 3)}" for key, it in absent.items() if len(it)]:
        yield Finding(
            None,
            "unmatched_topics",
            f"Some settings are for topics that this run does not have: {'; '.join(listed)}. "
            "Check their spelling, or remove them.",
        )


def _ids(run: Run, evidence: Evidence, model: str) -> Iterator[Finding]:
    tallies = evidence.sums.tallies
    statuses = set(tallies["status"])
    fewest = min(_tally(evidence, source, "articles", *statuses) for source in (TRUTH, model))
    shared = _tally(evidence, model, "labelled_articles", *statuses)
    if shared < _FEW_SHARED * fewest:
        true, own = (tallies.filter(source=it)["example"].sort()[0] for it in (TRUTH, model))
        yield Finding(
            model,
            "few_shared_ids",
            f'Truth and {model} share {count(shared, "id")}. Truth has ids like "{true}", and '
            f'{model} like "{own}". Ids are compared as exact text, so write them the same way.',
        )
    unlabelled = _tally(evidence, model, "articles", COUNTED)
    unlabelled -= _tally(evidence, model, "labelled_articles", COUNTED)
    if unlabelled and not run.config.articles:
        yield Finding(
            model,
            "unlabelled_articles",
            f"{model} has {count(unlabelled, 'article')} with no row in truth, where every "
            "predicted tag counts as invented. If nobody labelled them, set population: truth; "
            "if they have no topics, list the population in `articles`.",
        )


def _ignored_scores(evidence: Evidence, model: str) -> Iterator[Finding]:
    source = evidence.inputs.sources[model]
    names = {name for part in filled(source) for name in source.columns[part.shown]}
    columns = sorted(names - source.topics)
    for name in [] if source.scored else [it for it in columns if _SCORE_LIKE.search(it)][:1]:
        yield Finding(
            model,
            "ignored_score_column",
            f'Every row of {model} counts as predicted, and "{name}" is ignored. If it holds '
            f"scores, set {config_key(model)}.score: {name}",
        )


def _arrivals(run: Run, evidence: Evidence) -> Iterator[Finding]:
    if evidence.missing:
        lacks = "; ".join(f"{name} lacks {some(it, 3)}" for name, it in evidence.missing.items())
        effect = ", and unlisted articles are left out" * (ARTICLES in evidence.missing)
        yield Finding(
            None,
            "missing_partition",
            f"{lacks}. Absent tags count as none{effect}. Rerun when it has arrived, or set "
            "missing_partitions: error to wait for it.",
        )
    if dates := run.config.dates:
        recent = evidence.sums.states["shapes"].filter(slice=RECENT).select("slice_value").collect()
        if empty := [it for it in dates.windows(run.as_of) if it not in recent["slice_value"]]:
            yield Finding(
                None,
                "no_recent_articles",
                f"There are no articles in {', '.join(empty)}, counted back from "
                f"{dates.last_day(run.as_of)}. Check that they arrived, or set dates.lag_days.",
            )
    if reason := evidence.plan.regrouped_because:
        yield Finding(
            None,
            "regrouped",
            f"All rows were regrouped by article, because {reason}. The numbers are right, but "
            "any change recounts everything. Partition all inputs by the article's date.",
        )


def _near_duplicates(vocabulary: pl.DataFrame) -> Iterator[Finding]:
    plain = (
        pl.col("topic").str.normalize("NFKC").str.to_lowercase().str.replace(r"^(\d+)\.0$", "$1")
    )
    topics = vocabulary.select("topic", plain=plain.str.replace_all(r"[\s\p{Cf}]", ""))
    alike = topics.filter(pl.col("plain").is_duplicated()).group_by("plain", maintain_order=True)
    if groups := [" and ".join(map(repr, it)) for it in alike.all()["topic"].to_list()]:
        yield Finding(
            None,
            "near_duplicate_topics",
            f"These topics differ only in case, spaces or form, and count as different: "
            f"{some(groups, 3)}. Merge them with `aliases`.",
        )


def _joined(vocabulary: pl.DataFrame) -> Iterator[Finding]:
    if len(joined := vocabulary.filter(pl.col("topic").str.contains(JOINED))["topic"]):
        yield Finding(
            None,
            "joined_topics",
            f"These count as one topic each, but look like several: {some(map(repr, joined), 3)}. "
            "Set the input's `separator`, or save its topics as a list or a row each.",
        )


def _topic_changes(run: Run, vocabulary: pl.DataFrame) -> Iterator[Finding]:
    previous = next(history(run), None) or next(history(run, include_own_date=True), None)
    if previous is None:
        return
    before = previous.scan("topic_metrics").filter(slice=ALL).select("topic").unique().collect()
    sides = {"new": (vocabulary, before), "gone": (before, vocabulary)}
    changes = {word: it.join(other, on="topic", how="anti") for word, (it, other) in sides.items()}
    if listed := [f"{word}: {some(it['topic'].sort())}" for word, it in changes.items() if len(it)]:
        yield Finding(
            None,
            "topics_changed",
            f"The topics differ from the run for {previous.as_of} ({'; '.join(listed)}), which "
            "moves Hamming loss and macro averages by itself. Map renamed topics with `aliases`.",
        )
