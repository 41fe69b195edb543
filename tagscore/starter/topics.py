"""Where an input has its topics: in which column, or in one column each."""

import re
from typing import NamedTuple

from tagscore.configs.errors import some
from tagscore.configs.inputs import UNDECIDED
from tagscore.configs.model import TRUTH
from tagscore.inputs import suspicions
from tagscore.starter.choices import Choice, Setting, Sign, choose, is_named, shares
from tagscore.starter.samples import Column, Sample
from tagscore.starter.suggestions import date_formats
from tagscore.starter.topic_texts import shape_settings

is_named_like_topics = is_named(
    r"(.*[_ ])?(topic|tag|label|class|classes|category|categorie|cat|subject|concept|keyword|genre"
    r"|theme|code|choice|prediction)s?([_ ]?(ids?|names?|list|\d+))?"
)
_NAMED_LIKE_A_STATUS = is_named(r"(.*[_.])?(status|error|http|exit|response)[_. ]?code")
_NAMED_LIKE_TRUTH = is_named(r"(.*[_ ])?(true|truth|gold|actual|expected)([_ ].*)?")
_NAMED_LIKE_PREDICTIONS = is_named(
    r"(.*[_ ])?(preds?|predicted|predictions?)([_ ](topic|tag|label|class|categor)\w*)?"
)


class Topics(NamedTuple):
    column: Column | None  # a wide table has none, nor has an unclear one
    settings: list[Setting]
    names: set[str]  # all that its first rows may mean by a topic
    given: set[str]  # those that they do mean, where the settings leave no doubt


def find_topics(sample: Sample, ids: Column | None, others: list[Sample]) -> Topics:
    columns = [column for column in sample.columns if column is not ids]
    elsewhere = [column for other in others for column in other.columns]
    named = {
        part for column in elsewhere if is_named_like_topics(column) for part in _parts(column)
    }
    of_wide_tables = {
        column.name
        for other in others
        for column in other.columns
        if _may_be_a_wide_topic(column, other.key)
    }

    possible = list(filter(_may_hold_topics, columns))
    flags = {column.name for column in columns if _may_be_a_wide_topic(column, sample.key)}
    seems_long = any(is_named_like_topics(each) or shares(_parts(each), named) for each in possible)
    if shares(flags, named):
        return _as_wide(columns, flags, named)
    alike = {column.name for column in columns} & of_wide_tables
    if len(flags | alike) >= 2 and not seems_long:
        return _as_wide(columns, flags, of_wide_tables)

    anywhere = {part for column in elsewhere for part in (column.name, *_parts(column))}
    topics, setting = _choose_column(sample, possible, named, anywhere)
    if topics is None:
        return Topics(None, [setting], set(), set())
    known = {value for column in elsewhere for value in (column.name, *column.values)}
    settings = [setting, *shape_settings(topics, ids, known)]
    return Topics(topics, settings, _parts(topics), _as_read(topics, settings))


def _as_read(column: Column, settings: list[Setting]) -> set[str]:
    chosen = {setting.key: setting.value for setting in settings}
    if UNDECIDED in chosen.values():
        return set()
    values = column.values
    if separator := chosen.get("separator"):
        values = {part.strip() for value in values for part in value.split(separator)}
    if separator := chosen.get("score_separator"):
        values = {value.rpartition(separator)[0].strip() for value in values}
    return values - {"", *chosen.get("no_topic", ())}


def _choose_column(
    sample: Sample, possible: list[Column], named: set[str], anywhere: set[str]
) -> Choice:
    """`named` has other inputs' likely topics, and `anywhere` all of their texts."""
    this_side, other_side = _NAMED_LIKE_PREDICTIONS, _NAMED_LIKE_TRUTH
    if sample.key == TRUTH:
        this_side, other_side = other_side, this_side
    possible = [column for column in possible if not other_side(column)] or possible
    signs: list[Sign] = [
        (this_side, f"named like {'truth' if sample.key == TRUTH else 'predictions'}"),
        (is_named("topics?"), "by its name"),
        (lambda column: shares(_parts(column), named), "another input has the same topics"),
        (is_named_like_topics, "named like topics"),
        (lambda column: column.is_list_text, "the only lists in text"),
        (lambda column: column.is_list, "the only column of lists"),
        (lambda column: shares(_parts(column), anywhere), "another input has the same values"),
    ]
    if sum(not column.has_fractions for column in sample.columns) == 2:
        signs.append((lambda column: not column.is_serial, "no other column can hold the topics"))
    choice = choose("topic", "the topics", possible, signs)
    if choice.column is None or this_side(choice.column):
        return choice
    alike = [
        column
        for column in possible
        if shares(_parts(column), _parts(choice.column))
        and (column is choice.column or column.is_list or is_named_like_topics(column))
    ]
    if len(alike) < 2:
        return choice
    names = some(column.name for column in alike)
    reason = f"{names} hold the same kind of topics. Name one, or export all as one list"
    return Choice(None, Setting("topic", UNDECIDED, reason))


def _parts(column: Column) -> set[str]:
    """Its values, and whatever they may turn out to be joined from."""
    if column.has_fractions:
        return set()
    return column.values | {
        part.strip() for value in column.values for part in re.split(r"[|;,: ]", value)
    } - {""}


def _may_hold_topics(column: Column) -> bool:
    if _NAMED_LIKE_A_STATUS(column):
        return False
    if column.is_list or is_named("topics?")(column):
        return column.has_scores or not column.has_fractions
    is_yes_or_no = suspicions.are_yes_or_no(column.values)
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


def _as_wide(columns: list[Column], flags: set[str], known: set[str]) -> Topics:
    """`known` has other inputs' topics. One of those stays a topic even if it has an odd cell."""
    names = [column.name for column in columns if not column.is_partition_key]
    topics = [name for name in names if name in flags or name in known]
    others = [name for name in names if name not in topics]
    settings = [Setting("layout", "wide", f"a column for each topic: {some(topics)}")]
    doubtful = [name for name in topics if name not in known] if shares(flags, known) else []
    if doubtful:
        surely = f", with {some(others, 20)}" if others else ", or remove this line"
        reason = f"no other input starts with {some(doubtful, 8)}. List those that are no topics"
        settings.append(Setting("ignore", UNDECIDED, reason + surely))
    elif others:
        settings.append(Setting("ignore", others, "these hold neither flags nor scores"))
    return Topics(None, settings, set(topics), set() if doubtful else set(topics))
