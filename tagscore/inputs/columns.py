"""A user's columns, found by name."""

import re
from collections.abc import Collection

from tagscore.configs.errors import Faults, InputError, nearest, some
from tagscore.configs.inputs import Input, Predictions

BATCH_CELLS = 400_000  # of a user's file, while it is converted
UNNAMED = re.compile(r"Unnamed: \d+")  # a column under an empty header cell


def find_column(name: str, columns: Collection[str], file: str) -> str | None:
    """The column of that name, in any case."""
    if name in columns:
        return name
    alike = [column for column in columns if column.strip().casefold() == name.casefold()]
    if len(alike) > 1:
        raise InputError(f'{file} has several columns like "{name}": {some(alike)}. Keep one.')
    return alike[0] if alike else None


def require_column(name: str, columns: Collection[str], file: str, key: str) -> str:
    """The column of that name, or an error that points to `key` in the config."""
    found = find_column(name, columns, file)
    if found is None:
        remedy = f"{did_you_mean(name, columns)}Name the right one in the config, as {key}."
        is_a_query = file.startswith(f"{key.rpartition('.')[0]}.sql")
        if key.endswith(".article") and not is_a_query:
            remedy += " If it has no ids, set numbered_rows: true."
        if (len(columns) == 1 or "Unnamed: 1" in columns) and not is_a_query:
            remedy += " If that is a title, remove it, to have the header on the first line."
        raise InputError(f'{file} has no column "{name}" (it has {some(columns, 12)}). {remedy}')
    return found


def require_columns(
    wanted: dict[str, str], columns: Collection[str], file: str, key: str
) -> dict[str, str]:
    """Like `require_column`, for the `columns` of the input at that key of the config."""
    found, faults = {}, Faults()
    for name, inner_key in wanted.items():
        with faults.noting():
            found[name] = require_column(name, columns, file, f"{key}.{inner_key}")
    faults.raise_any()
    return found


def columns_in_use(spec: Input) -> dict[str, str]:
    """The input's `columns`, and that of a model's scores, which may be absent."""
    if isinstance(spec, Predictions) and spec.layout != "wide" and not spec.ranked:
        return {spec.score_column: "rank" if spec.rank else "score"} | spec.columns
    return spec.columns


def did_you_mean(name: str, columns: Collection[str]) -> str:
    """A sentence and a space, or nothing."""
    meant = nearest(name, columns)
    return f'Did you mean "{meant}"? ' if meant else ""


def distinct_names(wanted: dict[str, str], ours: Collection[str]) -> dict[str, str]:
    """For users' columns beside ours. A name that is taken, in any case, gets an underscore."""
    names, taken = {}, {name.casefold() for name in ours}
    for attribute, name in wanted.items():
        while name.casefold() in taken:
            name += "_"
        names[attribute] = name
        taken.add(name.casefold())
    return names
