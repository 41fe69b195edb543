"""JSON Lines files. A first pass finds their keys, and a second reads the values as text."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs import nested_texts
from tagscore.inputs.arrow_columns import split_path
from tagscore.inputs.columns import BATCH_CELLS, columns_in_use, find_column, require_column
from tagscore.inputs.values import UserColumn, unnamed
from tagscore.sql.database import Database

REMEDY = "Save it with one JSON object on each line."


def read_json(
    path: str, text: str, database: Database, spec: Input | None, key: str
) -> Iterator[pl.DataFrame]:
    """A row per line, and a column per key that any line has, and per path that `spec` names.

    `text` is the copy to read. Lists and objects that `spec` has no use for stay JSON.
    """
    kinds: dict[str, list[str]] = dict(database.read("inputs/json_keys", file=text).rows())
    nested = _find_nested(kinds, spec, path)
    batches = database.stream(
        "inputs/json",
        max(1, BATCH_CELLS // max(100, len(kinds))),
        file=text,
        texts=[_pointer(name) for name in kinds] or ["/"],
        nested=[_pointer(column.key) for column in nested] or ["/"],
    )
    for batch in batches:
        if batch.height and not kinds:
            raise InputError(f"{path} holds no objects. {REMEDY}")
        sizes = [batch["nested"].list.get(place) for place in range(len(nested))]
        for lines in nested_texts.in_small_batches(batch, sizes) if batch.height else ():
            columns = {name: lines["texts"].list.get(place) for place, name in enumerate(kinds)}
            if spec:
                _check_keys(columns, kinds, spec, path)
                ids = columns.get(find_column(spec.article, kinds, path) or "")
                for place, column in enumerate(nested):
                    columns |= column.parse(lines["nested"].list.get(place), ids, spec)
            yield pl.DataFrame(columns)
    for column in nested:
        if spec and column.offered:
            inner_key = columns_in_use(spec)[column.name]
            require_column(column.name, sorted(column.offered), path, f"{key}.{inner_key}")


class _Nested:
    """A column in use that has to be parsed, since it has lists or objects, or lies within them."""

    def __init__(self, name: str, key: str, path: str, file: str) -> None:
        self.name, self.key = name, key
        self._path, self._file = path, file
        self.offered: set[str] = set()  # the paths that lines had on the way to it

    def parse(self, cells: pl.Series, ids: pl.Series | None, spec: Input) -> dict[str, pl.Series]:
        """The column, and empty ones for the paths beside it, so that messages can name those."""
        way = self.name.removesuffix(self._path)

        def at_path(text: str) -> Any:
            value = nested_texts.parse_json(text)
            return nested_texts.follow(value, self._path, self.offered, way)

        holds_names = columns_in_use(spec)[self.name] in ("article", "topic")
        column = UserColumn(cells.alias(self.key), self._file, ids)
        parsed = nested_texts.parse_cells(column, at_path, holds_names)
        beside = sorted(self.offered - columns_in_use(spec).keys())
        empty = dict.fromkeys(beside, pl.repeat(None, len(cells), eager=True))
        return empty | {self.name if self._path else self.key: parsed}


def _find_nested(kinds: dict[str, list[str]], spec: Input | None, file: str) -> list[_Nested]:
    """`kinds` has the JSON types that occur under each key."""
    nested = []
    for name in columns_in_use(spec) if spec else ():
        key, path = split_path(name, kinds, file) or (None, "")
        if key and (path or {"ARRAY", "OBJECT"} & set(kinds[key])):
            nested.append(_Nested(name, key, path, file))
    return nested


def _check_keys(
    columns: dict[str, pl.Series], kinds: dict[str, list[str]], spec: Input, file: str
) -> None:
    """Refuse what reading as text would hide, and add the topics if no line has any."""
    for name, inner_key in columns_in_use(spec).items():
        key = find_column(name, kinds, file)
        if key and inner_key in ("article", "topic") and "DOUBLE" in kinds[key]:
            raise InputError(
                f'{file}: "{key}" holds floating-point numbers, which lose digits. Quote them.'
            )
    if not isinstance(spec, Pairs) or spec.layout == "wide":
        return
    if list(kinds) == [find_column(spec.article, kinds, file)]:  # Spark omits null values
        columns[spec.topic] = next(iter(columns.values())).clear(len(next(iter(columns.values()))))
    elif topics := find_column(spec.topic, kinds, file):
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
