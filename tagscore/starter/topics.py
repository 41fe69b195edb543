"""Where an input has its topics, and in what shape."""

import re

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.inputs import UNDECIDED
from tagscore.configs.model import TRUTH
from tagscore.inputs import suspicions
from tagscore.starter.choices import Setting, Sign, choose, is_named, shares
from tagscore.starter.samples import Column, Sample
from tagscore.starter.suggestions import date_formats

is_named_like_topics = is_named(
    r"(.*[_ ])?(topic|tag|label|class|classes|category|categorie|cat|subject|concept|keyword|genre"
    r"|theme|code|choice|prediction)s?([_ ]?(ids?|names?|list))?"
)


def find_topics(
    sample: Sample, ids: Column | None, others: list[Sample]
) -> tuple[Column | None, list[Setting]]:
    """The column of topics, and its settings. A wide table has none, nor has an unclear one."""
    columns = [column for column in sample.columns if column is not ids]
    elsewhere = [column for other in others for column in other.columns]
    named = {
        part for column in elsewhere if is_named_like_topics(column) for part in _parts(column)
    }
    anywhere = {part for column in elsewhere for part in (column.name, *_parts(column))}

    possible = list(filter(_may_hold_topics, columns))
    flags = [column for column in columns if _may_be_a_wide_topic(column, sample.key)]
    seems_long = any(is_named_like_topics(each) or shares(_parts(each), named) for each in possible)
    names_topics = shares({column.name for column in flags}, named)
    if names_topics or (len(flags) >= 2 and not seems_long):
        return None, _wide_settings(columns, flags)

    signs: list[Sign] = [
        (is_named("topics?"), "by its name"),
        (lambda column: shares(_parts(column), named), "another input has the same topics"),
        (is_named_like_topics, "named like topics"),
        (lambda column: column.is_list, "the only column of lists"),
        (lambda column: shares(_parts(column), anywhere), "another input has the same values"),
    ]
    topics, setting = choose("topic", "the topics", possible, signs)
    if topics is None:
        return None, [setting]
    known = {value for column in elsewhere for value in (column.name, *column.values)}
    return topics, [setting, *_shape(topics, ids, known)]


def _parts(column: Column) -> set[str]:
    """Its values, and whatever they may turn out to be joined from."""
    if column.has_fractions:
        return set()
    return column.values | {
        part.strip() for value in column.values for part in re.split(r"[|;,: ]", value)
    } - {""}


def _may_hold_topics(column: Column) -> bool:
    if column.is_list or is_named("topics?")(column):
        return column.has_scores or not column.has_fractions
    is_yes_or_no = bool(suspicions.values_for_yes(column.values))
    return bool(column.values) and not (
        column.has_fractions or is_yes_or_no or date_formats(column)
    )


def _may_be_a_wide_topic(column: Column, key: str) -> bool:
    if column.is_list or column.is_partition_key:
        return False
    if not column.values:
        return True
    return bool(column.numbers) and (
        set(column.numbers) <= {0, 1} or (key != TRUTH and column.has_fractions)
    )


def _wide_settings(columns: list[Column], topics: list[Column]) -> list[Setting]:
    names = [column.name for column in topics]
    settings = [Setting("layout", "wide", f"a column for each topic: {some(names)}")]
    others = [each.name for each in columns if each.name not in names and not each.is_partition_key]
    if others:
        settings.append(Setting("ignore", others, "these hold neither flags nor scores"))
    return settings


def _shape(column: Column, ids: Column | None, known: set[str]) -> list[Setting]:
    """`known` has all that other inputs could mean by a topic."""
    settings = []
    if column.is_list_text:
        settings.append(Setting("layout", "list_text", "its cells are lists, written as text"))
    values = pl.Series(sorted(column.values), dtype=pl.String)
    repeats = any(len(set(row)) < len(row) for row in column.rows)
    if values.is_empty():
        return settings
    are_rows = values.str.contains(suspicions.ROW_OF_INDICATORS).all()
    if are_rows or (repeats and column.values <= {"0", "1"}):
        reason = "rows of 0 and 1 do not name their topics: save a column for each, and write wide"
        return [Setting("layout", UNDECIDED, reason)]
    scored = values.filter(values.str.contains(suspicions.WITH_ITS_SCORE))
    if len(scored) > len(values) / 2 and not shares(set(scored), known):
        return settings + _with_scores(scored)
    if not column.is_list and (separator := _separator(column, values, ids, known)):
        settings.append(separator)
    return settings


def _with_scores(values: pl.Series) -> list[Setting]:
    marks = values.str.extract(suspicions.WITH_ITS_SCORE).drop_nulls()
    mark = marks.mode().min()
    settings = [
        Setting("score_separator", mark, f'topics end with a score, as in "{values[0][:40]}"')
    ]
    between = values.str.extract(
        rf"{pl.escape_regex(str(mark))}\s*-?\d*\.\d+(?:[eE]-?\d+)?\s*?([|;,]|\s)\s*\S"
    )
    if between.count():
        separator = between.drop_nulls().mode().min()
        settings.append(
            Setting(
                "separator",
                UNDECIDED if separator == mark else separator,
                "it stands between one score and the next topic",
            )
        )
    return settings


def _separator(
    column: Column, values: pl.Series, ids: Column | None, known: set[str]
) -> Setting | None:
    if found := suspicions.find_separator(values, known | column.values):
        return Setting("separator", found[0], f'"{found[1][0][:40]}" splits into other topics')
    has_a_row_each = ids is not None and len(ids.values) == len(ids.rows)
    for mark in "|;,":
        joined = values.filter(values.str.contains(mark, literal=True))
        if len(joined) and mark == "|":
            return Setting("separator", mark, f'as in "{joined[0][:40]}"')
        if len(joined) and has_a_row_each:
            reason = f'is "{joined[0][:40]}" one topic? Then remove this line; else write "{mark}"'
            return Setting("separator", UNDECIDED, reason)
    return None
