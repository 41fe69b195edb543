"""The first rows of an input, as columns of texts. Each path into an object is a column too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input
from tagscore.inputs.discover.files import File
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.formats.nested_texts import (
    DEEPEST,
    LABELS,
    CellError,
    looks_like_a_list,
    parse_json,
    parse_list,
)
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.reshape.paths import follow
from tagscore.inputs.reshape.wide_tables import ROW_INDEX
from tagscore.inputs.values import unnamed

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
_FEW_ROWS = 5


@dataclass(frozen=True)
class Column:
    name: str
    rows: list[list[str]]  # each cell's items; for pairs and maps, their topics
    is_list: bool = False
    has_scores: bool = False  # whether its items come with one
    is_list_text: bool = False
    is_partition_key: bool = False
    fields: frozenset[str] = frozenset()  # of its objects, if it is a list in text

    @cached_property
    def values(self) -> set[str]:
        return {item for row in self.rows for item in row}

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless all of its values are numbers or flags."""
        flags = {"true": "1", "false": "0"}
        texts = [flags.get(value.lower(), value) for value in self.values]
        if not all(map(_NUMBER.fullmatch, texts)):
            return []
        return [float(text.replace(",", ".")) for text in texts]

    @property
    def has_fractions(self) -> bool:
        return not all(number.is_integer() for number in self.numbers)

    @property
    def is_serial(self) -> bool:
        """Whether it numbers its rows."""
        if len(self.numbers) != len(self.rows) or len(self.rows) <= _FEW_ROWS:
            return False
        return max(self.numbers) - min(self.numbers) == len(self.rows) - 1


@dataclass
class Sample:
    """Of an input's first, middle and last file."""

    key: str  # in the config
    spec: Input  # its path, and how its text is read
    columns: list[Column] = field(default_factory=list)
    is_csv: bool = False
    has_one_file: bool = False


def read_sample(key: str, spec: Input, scratch: Path) -> Sample:
    files = Finder(reads_any_folder=True).find(key, spec).ready
    chosen = [files[place] for place in sorted({0, len(files) // 2, len(files) - 1})]
    rows = [row for file in chosen for row in _read_rows(file, key, spec, scratch)]
    if not rows:
        raise InputError(f"{key}: {spec.path} starts with no rows, so there is nothing to go by.")
    keys = {name for file in chosen for name in file.partition}
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        if name in keys:
            columns.append(Column(name, [_texts([cell]) for cell in cells], is_partition_key=True))
        elif not ROW_INDEX.fullmatch(name) or len(rows[0]) == 1:
            columns += _open_column(name, cells, is_json=chosen[0].format == "json")
    return Sample(
        key, spec, columns, is_csv=chosen[0].format == "csv", has_one_file=len(files) == 1
    )


def _read_rows(file: File, key: str, spec: Input, scratch: Path) -> Iterator[dict[str, Any]]:
    for batch in read_file(file, scratch, spec, key, only_a_sample=True):
        columns = [unnamed(column).to_list() for column in batch]
        for cells in zip(*columns, strict=True):
            yield dict(zip(batch.columns, cells, strict=True)) | file.partition


def _open_column(name: str, cells: list[Any], is_json: bool) -> list[Column]:
    """Lists that are written as text are parsed. JSON's own come that way too."""
    is_nested = any(isinstance(cell, str) and cell.startswith(("[", "{")) for cell in cells)
    if is_json and is_nested:
        cells = _parse_all(cells, _parse_if_nested) or cells
    return list(_describe(name, cells))


def _parse_if_nested(text: str) -> Any:
    return parse_json(text) if text.startswith(("[", "{")) else text


def _parse_all(cells: list[Any], parse: Any) -> list[Any] | None:
    try:
        return [None if cell is None else parse(cell) for cell in cells]
    except (CellError, json.JSONDecodeError):
        return None


def _describe(
    name: str, cells: list[Any], depth: int = 0, in_text: bool = False
) -> Iterator[Column]:
    if not in_text and (parsed := _parse_texts(cells)):
        cells, in_text = parsed, True
    items = [_items(cell) for cell in cells]
    objects = [item for row in items for item in row if isinstance(item, dict)]
    are_topics = in_text and any(key.casefold() in LABELS for item in objects for key in item)
    if objects and depth < DEEPEST and not are_topics:
        for key in dict.fromkeys(key for item in objects for key in item):
            if inner := _parse_all(cells, lambda cell, key=key: follow(cell, key, _map_as_pairs)):
                yield from _describe(f"{name}.{key}", inner, depth + 1, in_text)
    else:
        is_list = any(isinstance(cell, list | dict) for cell in cells)
        yield _topics_column(name, items, is_list, is_list_text=in_text)


def _map_as_pairs(value: Any) -> Any:
    return _items(value) if isinstance(value, dict) and _is_map(value) else value


def _parse_texts(cells: list[Any]) -> list[Any] | None:
    """If most are lists or objects in text. A language model's answers need not all be."""
    texts = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in cells]
    parsed = [
        (_parse_all([text], parse_list) or [None])[0]
        if isinstance(text, str) and looks_like_a_list(text)
        else None
        for text in texts
    ]
    filled = sum(bool(text) for text in texts)
    return parsed if 2 * sum(each is not None for each in parsed) > filled else None


def _items(cell: Any) -> list[Any]:
    """An object with a number for each of its keys gives pairs."""
    if isinstance(cell, dict) and _is_map(cell):
        return [[key, value] for key, value in cell.items() if value is not None]
    if isinstance(cell, list):
        return [list(item.values()) if _is_entry(item) else item for item in cell]
    return [cell]


def _is_entry(item: Any) -> bool:
    return isinstance(item, dict) and list(item) == ["key", "value"]


def _is_map(cell: dict[str, Any]) -> bool:
    """Whole numbers under a key like "id" are no scores."""
    numbers = Column("", [_texts(list(cell.values()))])
    is_flat = not any(isinstance(value, list | dict) for value in cell.values())
    are_scores = numbers.has_fractions or set(numbers.numbers) <= {0, 1}
    has_ids = any(key.casefold() in (*LABELS, "id") for key in cell)
    return is_flat and not has_ids and are_scores and bool(numbers.numbers or not numbers.values)


def _topics_column(
    name: str, rows: list[list[Any]], is_list: bool = True, is_list_text: bool = False
) -> Column:
    def topic_of(item: Any) -> Any:
        if isinstance(item, dict):
            return next((item[key] for key in item if key.casefold() in LABELS), None)
        return item[0] if isinstance(item, list) and item else item

    has_scores = any(isinstance(item, list | dict) for row in rows for item in row)
    texts = [_texts(list(map(topic_of, row))) for row in rows]
    fields = {key for row in rows for item in row if isinstance(item, dict) for key in item}
    return Column(name, texts, is_list, has_scores, is_list_text, fields=frozenset(fields))


def _texts(values: list[Any]) -> list[str]:
    """As a run compares them."""
    texts = [
        str(value).lower() if isinstance(value, bool) else str(value)
        for value in values
        if value is not None
    ]
    return [text for text in texts if text]
