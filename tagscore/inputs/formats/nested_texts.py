"""Cells that hold lists or objects as text, in JSON or as Python prints them. None is ever run."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import polars as pl
import pyarrow as pa

from tagscore.inputs.values import UserColumn, unnamed

MOST_CHARACTERS = 16_000_000  # of a cell
DEEPEST = 30  # levels of lists and objects
LABELS = ("label", "topic")  # an object with such a key is one topic
KEY, VALUE = "key", "value"  # the fields of a (topic, score) pair, as a Parquet map names them

MOST_FIELDS = 100  # of the objects in a batch
_FENCE = "```"
_BATCH_BYTES = 1_000_000  # of text. As Python's objects, it takes some twenty times as much

# A quote that is never closed takes the rest of the cell, so that no text is scanned twice.
_QUOTED = r'"(?:[^"\\]|\\.)*+"?' + "|" + r"'(?:[^'\\]|\\.)*+'?"
_PYTHON_PARTS = re.compile(
    rf"""
      (?P<quoted> {_QUOTED} )
    | \bnp\.\w++ \( (?P<numpy> {_QUOTED} | [^()]*+ ) \)
    | (?P<number_as_key> \b\d++ (?=\s*+:) )
    | (?P<last_comma> , (?=\s*+[\])}}]) )
    | \b(?:None|True|False|nan)\b | \bset\(\) | [(){{}}]
    """,
    re.VERBOSE | re.DOTALL,
)
_NO_ESCAPE_OF_PYTHON = re.compile(r"""\\[^\\'"nrtabfvxuU0-7]""")
_IN_JSON = {"None": "null", "True": "true", "False": "false", "nan": "NaN", "set()": "[]"}


class CellError(ValueError):
    """Its words follow "which", after the cell has been quoted."""


class UnparsedError(CellError):
    """A text is no list."""


class NoObjectError(CellError):
    """A path goes on where there is no object."""


class _Float(str):
    """The text of a number with a fraction. It may be a score, but not an id or a topic."""


_DECODER = json.JSONDecoder(parse_int=str, parse_float=_Float, parse_constant=_Float)


def parse_json(text: str) -> Any:
    """Numbers stay text, so that no digit is lost."""
    if len(text) > MOST_CHARACTERS:
        raise CellError(f"is over {MOST_CHARACTERS:,} characters long")
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise CellError(f"is nested over {DEEPEST} levels deep") from None


def looks_like_a_list(text: str) -> bool:
    return text.lstrip().startswith(("[", "(", "{", "set()", _FENCE))


def parse_list(text: str) -> Any:
    """A list, tuple, set or dict, perhaps in a code fence."""
    text = text.strip()
    if text.startswith(_FENCE) and text.endswith(_FENCE):
        text = re.sub(r"^ *\w*", "", text[len(_FENCE) : -len(_FENCE)]).strip()
    if not looks_like_a_list(text):
        raise UnparsedError("is no list")
    try:
        try:
            return parse_json(text)
        except json.JSONDecodeError:
            return parse_json(_python_as_json(text))
    except (json.JSONDecodeError, SyntaxError):
        raise UnparsedError(
            "is no Python or JSON list, with commas between quoted topics"
        ) from None


def _python_as_json(text: str) -> str:
    """Python's own parser would join ['a' 'b'], which is how NumPy prints two topics, into one."""
    has_dicts = ":" in re.sub(_QUOTED, "", text, flags=re.DOTALL)
    brackets = {"(": "[", ")": "]"} | ({} if has_dicts else {"{": "[", "}": "]"})

    def translate(found: re.Match[str]) -> str:
        part = found["numpy"] or found[0]
        if part.startswith(("'", '"')):
            return json.dumps(_unquote(part))
        if found["number_as_key"]:
            return f'"{part}"'
        return "" if found["last_comma"] else (_IN_JSON | brackets).get(part, part)

    return _PYTHON_PARTS.sub(translate, text)


def _unquote(quoted: str) -> str:
    if len(quoted) < 2 or quoted[0] != quoted[-1] or "\x00" in quoted:
        raise SyntaxError
    if "\\" not in quoted:
        return quoted[1:-1]
    if _NO_ESCAPE_OF_PYTHON.search(quoted.replace("\\\\", "")):
        raise SyntaxError
    text: str = ast.literal_eval(quoted)  # of one string, so it only undoes the escapes
    return text


def in_small_batches(batch: pl.DataFrame, texts: list[pl.Series]) -> Iterator[pl.DataFrame]:
    """The batch in slices, each with few enough of those texts to parse them at once."""
    sizes = sum(unnamed(column).str.len_bytes().fill_null(0).cast(pl.Int64) for column in texts)
    if isinstance(sizes, int) or batch.is_empty():
        yield batch
        return
    start = 0
    for height in (sizes.cum_sum() // _BATCH_BYTES).rle().struct.field("len"):
        yield batch.slice(start, height)
        start += height


def as_column(values: list[Any], column: UserColumn, holds_names: bool) -> pl.Series:
    """As a Parquet file would have them: texts, lists of texts, or lists of objects of texts.

    They come from the cells of that column, which an error quotes.
    """
    cells, has_lists = [], any(isinstance(value, list | dict) for value in values)
    for row, value in enumerate(values):
        try:
            cells.append(_list_items(value, holds_names))
        except CellError as error:
            raise column.fault(row, f"which {error}.") from None

    kinds = [{isinstance(item, dict) for item in cell if item is not None} for cell in cells]
    has_objects = any(True in kind for kind in kinds)
    if has_objects:
        column.refuse(
            pl.Series([False in kind for kind in kinds]),
            "which has a bare topic, where others come as objects or with a score. Use one form.",
        )
    try:
        if not has_lists:
            return pl.Series(_texts([cell[0] if cell else None for cell in cells]))
        items = [item for cell in cells for item in cell]
        offsets = pa.array(accumulate(map(len, cells), initial=0), pa.int64())
        flat = _objects(items) if has_objects else _texts(items)
        return pl.Series(pa.LargeListArray.from_arrays(offsets, flat))
    except UnicodeError:
        row = next(row for row, cell in enumerate(cells) if re.search(r"\\ud[89a-f]", repr(cell)))
        raise column.fault(row, "which has an escape for half of a character.") from None


def scores_as_pairs(value: Any) -> Any:
    """An object with a score for each topic becomes a list. Any other value stays."""
    if not isinstance(value, dict) or any(key.casefold() in LABELS for key in value):
        return value
    for key, inner in value.items():
        if isinstance(inner, list | dict):
            raise CellError(
                f'is an object, and no list or scores. If "{key}" has the topics, add .{key} to '
                "the name in `topic`"
            )
    return [[key, inner] for key, inner in value.items() if inner is not None]


def _list_items(value: Any, holds_names: bool) -> list[Any]:
    """Each is a text, a flag or an object. A pair becomes an object, as does a key of a map."""
    if value is None:
        return []
    value = scores_as_pairs(value)
    items = []
    for item in value if isinstance(value, list) else [value]:
        name = item
        if isinstance(item, list):
            if len(item) != 2 or any(isinstance(part, list | dict) for part in item):
                raise CellError("has an inner list that is no (topic, score) pair")
            name, item = item[0], {KEY: item[0], VALUE: item[1]}
        if holds_names and isinstance(name, _Float):
            raise CellError("has a floating-point number. Those lose digits, so quote it")
        items.append(item)
    return items


def _objects(items: list[Any]) -> pa.Array:
    objects = [item or {} for item in items]
    fields = list(dict.fromkeys(key for item in objects for key in item))[:MOST_FIELDS] or [KEY]
    columns = [_texts([item.get(field) for item in objects]) for field in fields]
    return pa.StructArray.from_arrays(columns, fields)


def _texts(values: list[Any]) -> pa.Array:
    """What is nested further is null."""
    flags = {True: "true", False: "false"}
    texts = [
        value if isinstance(value, str) else flags[value] if isinstance(value, bool) else None
        for value in values
    ]
    return pa.array(texts, pa.large_string())
