"""Which of an input's rows count: by their score, by a verdict, or by the model that made them."""

import re

from tagscore.configs.errors import some
from tagscore.configs.inputs import UNDECIDED
from tagscore.inputs import suspicions
from tagscore.starter.choices import Setting, Sign, choose, is_named
from tagscore.starter.samples import Column

_NAMED_LIKE_MODELS = is_named(r"(model|tagger|system|run|variant|version)([_ ](id|name|version))?")


def score_settings(columns: list[Column]) -> list[Setting]:
    """For a model whose topics bring no scores of their own. `columns` are the unused ones."""

    def is_named_so(column: Column) -> bool:
        return suspicions.is_named_like_a_score(column.name)

    numbers = [column for column in columns if column.numbers and not _is_a_flag(column)]
    possible = [column for column in numbers if column.has_fractions or is_named_so(column)]
    if not possible:
        return [Setting("score", None, "no scores were found, so every row counts as predicted")]
    signs: list[Sign] = [(is_named("score"), "by its name"), (is_named_so, "named like a score")]
    if len(possible) == 1:
        signs.append((is_named(r"column\d+"), "the only column of fractions"))
    column, setting = choose("score", "the scores", possible, signs)
    if column is None:
        return [setting._replace(reason=f"{setting.reason}. Without any, remove this line")]
    return [setting, *threshold_settings([column])]


def inner_score_settings(topics: Column) -> list[Setting]:
    """For topics that come with their scores, as pairs or as objects."""
    names = sorted(filter(suspicions.is_named_like_a_score, topics.fields))
    if not names or "score" in names:
        return []
    if len(names) > 1:
        return [Setting("score", UNDECIDED, f"cannot tell which holds the scores: {some(names)}")]
    return [Setting("score", names[0], "named like a score")]


def threshold_settings(scores: list[Column]) -> list[Setting]:
    numbers = [number for column in scores for number in column.numbers]
    if all(0 <= number <= 1 for number in numbers):
        return []
    reason = (
        f"scores run from {min(numbers):g} to {max(numbers):g}: from which on is a topic given?"
    )
    return [Setting("threshold", UNDECIDED, reason)]


def verdict_settings(columns: list[Column], ids: Column | None, is_truth: bool) -> list[Setting]:
    """`columns` are the unused ones. A flag that differs within an article is about its topics."""
    named = [each for each in columns if suspicions.is_a_verdict(each.name, each.values)]
    flags = [each for each in columns if _is_a_flag(each) and _differs_within_articles(each, ids)]
    verdicts = (named if is_truth else []) or flags
    if not verdicts:
        return []
    name, values = verdicts[0].name, sorted(verdicts[0].values)
    accepting = suspicions.accepting_values(name, values)
    if is_truth and len(named) == 1 and accepting:
        reason = f"it holds {some(values)}; other rows only state their article"
        return [Setting("positive_if", {name: accepting}, reason)]
    reason = (
        f"do some rows reject their topic? {name} holds {some(values)}. Write {{{name}: [the "
        "values that accept it]}, or remove this line. Rows that nobody judged need `where`"
    )
    return [Setting("positive_if", UNDECIDED, reason)]


def skipping_settings(columns: list[Column]) -> list[Setting]:
    """For truth from a labelling tool, where a task that was skipped would count as untagged."""
    for column in columns:
        if suspicions.is_named_like_a_skip(column.name) and len(column.values) > 1:
            reason = (
                f"were some articles never judged? {column.name} holds "
                f"{some(sorted(column.values))}. Keep only the others, or remove this line"
            )
            return [Setting("where", UNDECIDED, reason)]
    return []


def rater_settings(columns: list[Column], ids: Column | None) -> list[Setting]:
    for column in columns:
        if suspicions.is_named_like_a_rater(column.name) and _differs_within_articles(column, ids):
            reason = (
                f"did several people each judge the same articles? {column.name} differs within "
                "them. Write that name to go by their majority, or remove this line"
            )
            return [Setting("rater", UNDECIDED, reason)]
    return []


def failure_settings(columns: list[Column], topics: Column | None) -> list[Setting]:
    """For a service, whose failed calls would count as giving no tags."""
    allowed = {}
    for column in columns:
        name = re.sub(r"(?i)\.(message|code|type|param)$", "", column.name)
        if topics is None or not suspicions.is_named_like_a_failure(name):
            continue
        beside_topics = {
            value for row, own in zip(column.rows, topics.rows, strict=True) if own for value in row
        }
        if beside_topics <= {"false", "0"} and column.values - beside_topics:
            allowed[name] = ["", *sorted(beside_topics)]
    reason = (
        "these say that a call failed. Add `unanswered: skip`, or their articles count as untagged"
    )
    return [Setting("where", allowed, reason)] if allowed else []


def order_settings(columns: list[Column], topics: Column | None) -> list[Setting]:
    """For a model without scores."""
    for column in filter(is_named("rank|position|place"), columns):
        if column.numbers and not column.has_fractions:
            return [
                Setting("rank", column.name, "named like each pair's place, with 1 for the best")
            ]
    if topics and topics.is_list:
        return [Setting("ranked", None, "if its lists have the best topic first, add ranked: true")]
    return []


def model_settings(columns: list[Column], ids: Column | None) -> list[Setting]:
    """One table may hold several models. One that took over from another tags other articles."""
    for column in filter(_NAMED_LIKE_MODELS, columns):
        values = sorted(column.values)
        if not values:
            continue
        one_model = f"{{{column.name}: {values[0]}}}"
        if _differs_within_articles(column, ids):
            reason = (
                f"{column.name} holds {some(values)} for the same articles. To judge one, write"
            )
            return [Setting("where", UNDECIDED, f"{reason} {one_model}")]
        remark = (
            f"all rows count, whatever their {column.name}. For one only, add where: {one_model}"
        )
        return [Setting("where", None, remark)]
    return []


def _is_a_flag(column: Column) -> bool:
    return suspicions.are_yes_or_no(column.values) and not is_named("score")(column)


def _differs_within_articles(column: Column, ids: Column | None) -> bool:
    if ids is None:
        return False
    cells = zip(ids.rows, column.rows, strict=True)
    return len({(*article, value) for article, values in cells for value in values}) > len(
        ids.values
    )
