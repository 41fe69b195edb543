"""A line of config with its reason, and how one column is chosen from several."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tagscore.configs.errors import some
from tagscore.configs.inputs import UNDECIDED
from tagscore.starter.samples import Column

Sign = tuple[Callable[[Column], object], str]  # a test, and why a column that passes it is chosen


class Setting(NamedTuple):
    key: str
    value: Any  # None for a remark without a setting
    reason: str


class Choice(NamedTuple):
    column: Column | None  # None if there is no telling
    setting: Setting


def choose(key: str, what: str, columns: list[Column], signs: Iterable[Sign]) -> Choice:
    """Each sign that any column has rules the others out, until one is left."""
    for test, reason in signs:
        columns = [column for column in columns if test(column)] or columns
        if len(columns) == 1 and test(columns[0]):
            return Choice(columns[0], Setting(key, columns[0].name, reason))
    names = some((column.name for column in columns), 8)
    if len(columns) > 1:
        reason = f"cannot tell which holds {what}: {names}"
    elif columns:
        reason = f"cannot tell whether {names} holds {what}"
    else:
        reason = f"no column seems to hold {what}"
    return Choice(None, Setting(key, UNDECIDED, reason))


def is_named(pattern: str) -> Callable[[Column], object]:
    """A test of the whole name, in any case. Of a path, the last step will do too."""

    def test(column: Column) -> object:
        names = column.name.strip(), column.name.rpartition(".")[2]
        return any(re.fullmatch(pattern, name, re.IGNORECASE) for name in names)

    return test


def shares(values: set[str], others: set[str]) -> bool:
    """Whether a fair part of the smaller set is in both."""
    return len(values & others) > min(len(values), len(others)) / 5
