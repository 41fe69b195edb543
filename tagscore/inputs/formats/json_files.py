"""JSON Lines files. A first pass finds their keys, and a second reads the values as text."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import BATCH_CELLS, columns_in_use, find_column
from tagscore.inputs.formats.arrow_columns import split_path
from tagscore.inputs.values import unnamed
from tagscore.sql.database import Database

REMEDY = "Save it with one JSON object on each line."
_NESTED = {"ARRAY", "OBJECT"}


def read_json(
    path: str, text: str, database: Database, spec: Input | None
) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    """A row per line, and a column per key that any line has. `text` is the copy to read.

    Lists and objects stay JSON. Beside each batch are the columns in use that hold any.
    """
    kinds: dict[str, list[str]] = dict(database.read("inputs/json_keys", file=text).rows())
    nested = _find_nested(kinds, spec, path)
    batches = database.stream(
        "inputs/json",
        max(1, BATCH_CELLS // max(100, len(kinds))),
        file=text,
        texts=[_pointer(name) for name in kinds] or ["/"],
        nested=[_pointer(name) for name in nested] or ["/"],
    )
    for lines in batches:
        if not lines.height:
            continue
        if not kinds:
            raise InputError(f"{path} holds no objects. {REMEDY}")
        columns = {name: lines["texts"].list.get(place) for place, name in enumerate(kinds)}
        if spec:
            _check_keys(columns, kinds, spec, path)
            columns |= _omitted_keys(kinds, spec, path, lines.height)
        columns |= {name: lines["nested"].list.get(place) for place, name in enumerate(nested)}
        yield pl.DataFrame(columns), nested


def _find_nested(kinds: dict[str, list[str]], spec: Input | None, file: str) -> list[str]:
    """`kinds` has the JSON types that occur under each key."""
    places = (split_path(name, kinds, file) for name in (columns_in_use(spec) if spec else ()))
    keys = {place[0] for place in places if place and (place[1] or _NESTED & set(kinds[place[0]]))}
    return sorted(keys)


def _omitted_keys(
    kinds: dict[str, list[str]], spec: Input, file: str, rows: int
) -> dict[str, pl.Series]:
    """Many writers omit null values, so a file may lack a key that may be empty."""
    names = [name for name, allowed in spec.where.items() if "" in allowed]
    has_only_ids = list(kinds) == [find_column(spec.article, kinds, file)]
    if has_only_ids and isinstance(spec, Pairs) and spec.layout != "wide":
        names.append(spec.topic)
    empty = pl.repeat(None, rows, dtype=pl.String, eager=True)
    return {name: empty for name in names if split_path(name, kinds, file) is None}


def _check_keys(
    columns: dict[str, pl.Series], kinds: dict[str, list[str]], spec: Input, file: str
) -> None:
    """Refuse what reading as text would hide."""
    for name, inner_key in columns_in_use(spec).items():
        key = find_column(name, kinds, file)
        if key and inner_key in ("article", "topic") and "DOUBLE" in kinds[key]:
            raise InputError(
                f'{file}: "{key}" holds floating-point numbers, which lose digits. Quote them.'
            )
    if not isinstance(spec, Pairs) or spec.layout == "wide":
        return
    if topics := find_column(spec.topic, kinds, file):
        _refuse_drifting_key(columns, topics, file)


def _refuse_drifting_key(columns: dict[str, pl.Series], topics: str, file: str) -> None:
    """A line with "Topics" in place of "topic" would else be an article without topics."""
    for key in (key for key in columns if _stem(key) == _stem(topics)):
        if (unnamed(columns[key]).is_not_null() & unnamed(columns[topics]).is_null()).any():
            raise InputError(
                f'{file} has "{topics}" on some lines and "{key}" on others. Use one key.'
            )


def _stem(key: str) -> str:
    return key.strip().casefold().removesuffix("s")


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")
