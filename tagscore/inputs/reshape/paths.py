"""Follows the config's names into lists, objects and the texts that hold more of them.

A name like `response.choices.message.content` becomes a column of its own. Where it leads through
lists, each row gets one list of all that it finds.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import columns_in_use, find_column, require_column
from tagscore.inputs.formats import nested_texts
from tagscore.inputs.formats.arrow_columns import next_step, split_path
from tagscore.inputs.formats.nested_texts import DEEPEST, MOST_FIELDS, CellError, scores_as_pairs
from tagscore.inputs.reshape.conditions import meet
from tagscore.inputs.reshape.marks import is_a_mark
from tagscore.inputs.values import UserColumn


class _ParsedList(list[Any]):
    """It was a text. Within it, a text is only text."""


class _ParsedObject(dict[str, Any]):
    """Likewise."""


def _deeper(depth: int) -> int:
    if depth > DEEPEST:
        raise CellError(f"is nested over {DEEPEST} levels deep")
    return depth + 1


def _flat(found: list[Any]) -> list[Any]:
    return [inner for item in found for inner in (item if isinstance(item, list) else [item])]


def follow(
    value: Any, path: str, at_end: Callable[[Any], Any] = lambda value: value, depth: int = 0
) -> Any:
    """The value at that path, or where it leads through lists, one list of all such values."""
    if value is None or not path:
        return at_end(value)
    if isinstance(value, list):
        return _flat([follow(item, path, at_end, _deeper(depth)) for item in value])
    if not isinstance(value, dict):
        raise CellError(
            f'has no object to take "{path}" from. For one in text, set layout: list_text'
        )
    key, rest = next_step(path, value)
    return follow(value.get(key), rest, at_end, _deeper(depth))


def _objects_on_the_way(
    value: Any, path: str, way: str, depth: int = 0
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the path that leads to it."""
    if isinstance(value, list):
        for item in value:
            yield from _objects_on_the_way(item, path, way, _deeper(depth))
    elif isinstance(value, dict) and path:
        yield way, value
        key, rest = next_step(path, value)
        yield from _objects_on_the_way(value.get(key), rest, f"{way}{key}.", _deeper(depth))


def _as_condition(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict):
        return "an object" if value else ""
    return "" if value is None else str(value)


@dataclass
class _Root:
    """A column that has to be opened, and the names in use that lead into it."""

    name: str
    is_json: bool  # else its cells are plain text
    spec: Input
    paths: dict[str, str] = field(default_factory=dict)  # what is left of each name, by that name
    offered: set[str] = field(default_factory=set)  # the paths that cells had on those ways

    def __post_init__(self) -> None:
        spec = self.spec
        self.parses_texts = isinstance(spec, Pairs) and spec.layout == "list_text"
        self._topic = spec.topic if isinstance(spec, Pairs) and spec.layout != "wide" else None
        self._no_topic = ["", *spec.no_topic] if isinstance(spec, Pairs) else []

    def open(self, text: str | None, is_wanted: bool) -> dict[str, Any]:
        """One cell's value for each name. A row that `where` rules out is not read any further."""
        value = nested_texts.parse_json(text) if text is not None and self.is_json else text
        found: dict[str, Any] = {}
        conditions = [name for name in self.spec.where if name in self.paths]
        for name in sorted(conditions, key=lambda name: self._lies_in_text(value, name)):
            if is_wanted:
                value = self._parse_texts(value, self.paths[name])
                self._note_paths(value, self.paths[name])
                value, found[name] = _select(value, self.paths[name], self.spec.where[name])
                is_wanted = found[name] in self.spec.where[name]
        if not is_wanted:
            return found

        roles = columns_in_use(self.spec)
        others = {name: path for name, path in self.paths.items() if roles[name] != "where"}
        for name, path in others.items():
            value = self._parse_texts(value, path, roles[name])
            self._note_paths(value, path)
        for name, path in others.items():
            if name == self._topic:
                found |= self._marks(value, path) | {name: self._topics(value, path)}
            elif self._topic in self.paths and roles[name] != "article":
                found[name] = self._beside_topics(value, self.paths[str(self._topic)], path)
            else:
                found[name] = follow(value, path)
        return found

    def _lies_in_text(self, value: Any, name: str) -> bool:
        """Such a condition comes last, since another may rule out a text that cannot be parsed."""
        try:
            follow(value, self.paths[name])
        except CellError:
            return True
        return False

    def _parse_texts(self, value: Any, path: str, role: str = "", depth: int = 0) -> Any:
        """Under `list_text`: those on the way, and one at its end that has topics or scores."""
        if not self.parses_texts or isinstance(value, _ParsedList | _ParsedObject):
            return value
        if isinstance(value, list):
            inner = "" if role == "topic" and not path else role  # a bare topic needs no parsing
            return [self._parse_texts(item, path, inner, _deeper(depth)) for item in value]
        if isinstance(value, dict) and path:
            key, rest = next_step(path, value)
            inner_value = self._parse_texts(value.get(key), rest, role, _deeper(depth))
            return value | {key: inner_value} if key in value else value
        if not isinstance(value, str):
            return value
        if value.strip() in self._no_topic and (path or role == "topic"):
            return None
        has_scores = role in ("score", "rank") and nested_texts.looks_like_a_list(value)
        if not (path or role == "topic" or has_scores):
            return value
        parsed = nested_texts.parse_list(value)
        return _ParsedList(parsed) if isinstance(parsed, list) else _ParsedObject(parsed)

    def _note_paths(self, value: Any, path: str) -> None:
        for way, keys in _objects_on_the_way(value, path, f"{self.name}."):
            if len(self.offered) < MOST_FIELDS:
                self.offered.update(way + key for key in keys)
            if (key := next_step(f"{self.name}.{path}".removeprefix(way), keys)[0]) in keys:
                self.offered.add(way + key)

    def _marks(self, value: Any, path: str) -> dict[str, str]:
        """What says of a failed call or a skipped task lies on the way to its topics."""
        marks: dict[str, str] = {}
        for way, keys in _objects_on_the_way(value, path, f"{self.name}."):
            for key in keys:
                if is_a_mark(way + key, self.spec) and marks.get(way + key, "") in ("", "false"):
                    marks[way + key] = _as_condition(keys[key])
        return marks

    def _topics(self, value: Any, path: str) -> Any:
        """Of a language model's answer, not every part has a text."""
        topics = follow(value, path, scores_as_pairs)
        if not self.parses_texts:
            return topics
        return [topic for topic in _flat([topics]) if topic is not None]

    def _beside_topics(self, value: Any, way: str, path: str, in_a_list: bool = False) -> Any:
        """The value at `path`. If that parts from the topics' way within a list, one for each."""
        if isinstance(value, list) and path:
            return _flat([self._beside_topics(item, way, path, in_a_list=True) for item in value])
        if isinstance(value, dict) and way and path:
            (key, rest_of_way), (own_key, rest) = next_step(way, value), next_step(path, value)
            if key == own_key:
                return self._beside_topics(value.get(key), rest_of_way, rest, in_a_list)
        own = follow(value, path)
        if not in_a_list:
            return own
        topics = len(_flat([self._topics(value, way)])) if way else 1
        if isinstance(own, list) and len(own) != topics:
            raise CellError("has a list of scores or verdicts that is not as long as its topics")
        return own if isinstance(own, list) else [own] * topics


def _select(value: Any, path: str, allowed: Collection[str], depth: int = 0) -> tuple[Any, str]:
    """The value with only the items of its lists that meet a condition, and what one of them has.

    If none does, that is what another has.
    """
    if isinstance(value, list) and value:
        selected = [_select(item, path, allowed, _deeper(depth)) for item in value]
        kept = [(item, text) for item, text in selected if text in allowed]
        return type(value)(item for item, _ in kept), (kept or selected)[0][1]
    if isinstance(value, dict) and path:
        key, rest = next_step(path, value)
        inner, text = _select(value.get(key), rest, allowed, _deeper(depth))
        return type(value)(value | {key: inner}) if key in value else value, text
    return value, _as_condition(follow(value, path) if value else value)


class Paths:
    """Opens the batches of one file."""

    def __init__(self, spec: Input, file: str, key: str) -> None:
        self._spec, self._file, self._key = spec, file, key
        self._roots: dict[str, _Root] | None = None

    def open(self, batch: pl.DataFrame, as_json: Collection[str]) -> Iterator[pl.DataFrame]:
        """In parts that are small enough to parse. The columns `as_json` hold JSON."""
        if self._roots is None:
            self._roots = self._find_roots(batch, as_json)
        texts = [batch.get_column(name) for name in self._roots]
        for rows in nested_texts.in_small_batches(batch, texts):
            columns = {column.name: column for column in rows}
            is_wanted = self._meets_plain_conditions(rows) if self._roots else []
            for root in sorted(self._roots.values(), key=self._turn):
                ids = columns.get(find_column(self._spec.article, columns, self._file) or "")
                column = UserColumn(rows.get_column(root.name), self._file, ids)
                columns |= self._open_root(root, column, is_wanted)
            yield pl.DataFrame(columns)

    def require_all_found(self) -> None:
        """Once all batches are open. A `where` that allows an empty cell allows an absent one."""
        roles = columns_in_use(self._spec)
        for root in (self._roots or {}).values():
            for name, path in root.paths.items():
                if path and root.offered and "" not in self._spec.where.get(name, ()):
                    place = f"{self._key}.{roles[name]}"
                    require_column(f"{root.name}.{path}", sorted(root.offered), self._file, place)

    def _find_roots(self, batch: pl.DataFrame, as_json: Collection[str]) -> dict[str, _Root]:
        roots: dict[str, _Root] = {}
        for name, role in columns_in_use(self._spec).items():
            column, path = split_path(name, batch.columns, self._file) or (None, "")
            if column is None:
                continue
            root = roots.get(column) or _Root(column, column in as_json, self._spec)
            may_be_a_list = bool(path) or role in ("topic", "score", "rank")
            is_text = batch.schema[column] == pl.String
            if root.is_json or (root.parses_texts and is_text and may_be_a_list):
                roots[column], root.paths[name] = root, path
        return roots

    def _turn(self, root: _Root) -> tuple[bool, bool]:
        """Ids come first, so that errors can name them, and then what may rule rows out."""
        return self._spec.article not in root.paths, root.paths.keys().isdisjoint(self._spec.where)

    def _meets_plain_conditions(self, rows: pl.DataFrame) -> list[bool]:
        found = {name: find_column(name, rows.columns, self._file) for name in self._spec.where}
        plain = {
            name: rows.get_column(column)
            for name, column in found.items()
            if column and column not in (self._roots or ())
        }
        meets = meet(plain, self._spec.where, self._file, "where", {})
        return (
            pl.int_range(rows.height, eager=True)
            .to_frame()
            .with_columns(meets=meets)["meets"]
            .to_list()
        )

    def _open_root(
        self, root: _Root, column: UserColumn, is_wanted: list[bool]
    ) -> dict[str, pl.Series]:
        """A column for each of its names, and empty ones beside them, so that messages name those.

        Rows that its conditions rule out are then no longer wanted.
        """
        cells, where = [], self._spec.where
        for row, text in enumerate(column.as_text()):
            try:
                cells.append(root.open(text, is_wanted[row]))
            except CellError as error:
                raise column.fault(row, f"which {error}.") from None
            is_wanted[row] &= all(
                cells[-1].get(name) in where[name] for name in where if name in root.paths
            )

        roles = columns_in_use(self._spec)
        columns = dict.fromkeys(sorted(root.offered), pl.repeat(None, len(cells), eager=True))
        for name in {*root.paths, *(name for cell in cells for name in cell)}:
            values = [cell.get(name) for cell in cells]
            opened = nested_texts.as_column(values, column, roles.get(name) in ("article", "topic"))
            columns[root.name if root.paths.get(name) == "" else name] = opened
        return columns
