"""`where` and `positive_if`: which rows have the values that the config names."""

import polars as pl

from tagscore.configs.inputs import Conditions
from tagscore.inputs.columns import find_column
from tagscore.inputs.discover.files import File
from tagscore.inputs.values import UserColumn

# For each condition, such as "where.version": a few of the values that met it, and a few others.
Matches = dict[str, set[str]]

_MOST_VALUES = 20


def on_columns(where: Conditions, file: File) -> Conditions:
    """Those conditions that the file's partition does not settle."""
    return {
        name: values
        for name, values in where.items()
        if find_column(name, file.partition, file.path) is None
    }


def may_have_rows(where: Conditions, file: File) -> bool:
    """Whether its partition meets the conditions on its keys."""
    keys = {name: find_column(name, file.partition, file.path) for name in where}
    return all((file.partition[key] or "") in where[name] for name, key in keys.items() if key)


def meet(
    columns: dict[str, pl.Series], conditions: Conditions, file: str, key: str, matches: Matches
) -> pl.Expr:
    """Whether each row meets all conditions. `matches` gains what was seen, for a finding."""
    meets_all = pl.lit(True)
    for name, column in columns.items():
        texts = UserColumn(column, file).as_condition()
        is_met = texts.is_in(conditions[name])
        seen = matches.setdefault(f"{key}.{name}", set())
        seen.update(texts.filter(is_met).unique())
        others = texts.filter(~is_met).unique().sort()
        seen.update(others.head(max(0, _MOST_VALUES - len(seen))))
        meets_all &= pl.lit(is_met)
    return meets_all
