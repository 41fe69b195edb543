"""Walks along a path, which is a dotted name, through one parsed cell of lists and objects.

In {"choices": [{"text": "a"}, {"text": "b"}]}, the path `choices.text` leads to ["a", "b"]. Each
walk takes one step into an object, and goes on with the rest of the path in every item of a list.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from tagscore.inputs.formats.arrow_columns import next_step
from tagscore.inputs.formats.nested_texts import DEEPEST, CellError, NoObjectError


class ParsedList(list[Any]):
    """A list that was parsed from a text, such as a model's answer. Texts in it are not parsed."""


class ParsedObject(dict[str, Any]):
    """Likewise."""


def deeper(depth: int) -> int:
    if depth > DEEPEST:
        raise CellError(f"is nested over {DEEPEST} levels deep")
    return depth + 1


def flat(found: list[Any]) -> list[Any]:
    return [inner for item in found for inner in (item if isinstance(item, list) else [item])]


def follow(
    value: Any, path: str, at_end: Callable[[Any], Any] = lambda value: value, depth: int = 0
) -> Any:
    """The value at that path, or where it leads through lists, one list of all such values."""
    if value is None or not path:
        return at_end(value)
    if isinstance(value, list):
        return flat([follow(item, path, at_end, deeper(depth)) for item in value])
    if not isinstance(value, dict):
        raise NoObjectError(f'has no object to take "{path}" from')
    key, rest = next_step(path, value)
    return follow(value.get(key), rest, at_end, deeper(depth))


def breaks_off(value: Any, path: str) -> bool:
    """Whether the path leads only to nulls and absent keys. An empty list is a value."""
    are_there = flat([follow(value, path, lambda end: end is not None)])
    return bool(are_there) and not any(are_there)


def passed(value: Any, path: str, walked: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each value from here to the path's end, after the keys that lead to it, as in "a.b."."""
    yield walked, value
    if isinstance(value, list) and path:
        for item in value:
            yield from passed(item, path, walked, deeper(depth))
    elif isinstance(value, dict) and path:
        key, rest = next_step(path, value)
        yield from passed(value.get(key), rest, f"{walked}{key}.", deeper(depth))


def objects_on_the_way(value: Any, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those of the `passed` values that the path takes a key from."""
    for walked, each in passed(value, path):
        if isinstance(each, dict) and len(walked) < len(path):
            yield walked, each


def select(value: Any, path: str, allowed: Collection[str], depth: int = 0) -> tuple[Any, str]:
    """Applies a `where`. Returns the value with only those items of its lists that meet it, and
    the text at the path: of an item that meets it, or if none does, of the first."""
    if isinstance(value, list) and value:
        selected = [select(item, path, allowed, deeper(depth)) for item in value]
        kept = [(item, text) for item, text in selected if text in allowed]
        return type(value)(item for item, _ in kept), (kept or selected)[0][1]
    if isinstance(value, dict) and path:
        key, rest = next_step(path, value)
        inner, text = select(value.get(key), rest, allowed, deeper(depth))
        return type(value)(value | {key: inner}) if key in value else value, text
    return value, as_condition(follow(value, path) if value else value)


def as_condition(value: Any) -> str:
    """The text that a `where` compares."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict):
        return "an object" if value else ""
    return "" if value is None else str(value)
