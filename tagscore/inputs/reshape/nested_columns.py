"""Opens the columns that hold lists or objects, or texts with those in them.

A name like `response.choices.message.content` becomes a column of its own. Its root, here
`response`, is parsed cell by cell. Then `where` is applied, texts on the way are parsed under
`list_text`, and the rest of each name is followed as a path.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from tagscore.configs.inputs import Input, Pairs, Predictions, Truth
from tagscore.inputs.columns import columns_in_use, find_column, require_column
from tagscore.inputs.formats import nested_texts
from tagscore.inputs.formats.arrow_columns import next_step, split_path
from tagscore.inputs.formats.nested_texts import (
    MOST_FIELDS,
    CellError,
    NoObjectError,
    UnparsedError,
    scores_as_pairs,
)
from tagscore.inputs.reshape.conditions import meet
from tagscore.inputs.reshape.marks import NO_ANSWER, is_a_mark
from tagscore.inputs.reshape.paths import (
    ParsedList,
    ParsedObject,
    as_condition,
    breaks_off,
    deeper,
    flat,
    follow,
    objects_on_the_way,
    passed,
    select,
)
from tagscore.inputs.reshape.raters import ALL_RATERS, rater_column
from tagscore.inputs.values import UserColumn


@dataclass
class _NestedColumn:
    """A column that has to be opened, and the names in use that lead into it."""

    name: str
    is_json: bool  # else its cells are plain text
    spec: Input
    paths: dict[str, str] = field(default_factory=dict)  # what is left of each name, by that name
    offered: set[str] = field(default_factory=set)  # the names that its cells had, for messages

    def __post_init__(self) -> None:
        spec = self.spec
        self.parses_texts = isinstance(spec, Pairs) and spec.layout == "list_text"
        self._topic = spec.topic if isinstance(spec, Pairs) and spec.layout != "wide" else None
        self._no_topic = spec.no_topic if isinstance(spec, Pairs) else []
        self._has_answers = self.parses_texts and isinstance(spec, Predictions)

    def open(self, text: str | None, is_wanted: bool) -> dict[str, Any]:
        """One cell's value for each name. A row that `where` rules out is not read any further."""
        value = nested_texts.parse_json(text) if text is not None and self.is_json else text
        found: dict[str, Any] = {}
        conditions = [name for name in self.spec.where if name in self.paths]
        for name in sorted(conditions, key=lambda name: self._lies_in_text(value, name)):
            if is_wanted:
                value = self._parse_texts(value, self.paths[name])
                self._note_paths(value, self.paths[name])
                value, found[name] = select(value, self.paths[name], self.spec.where[name])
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
                self._refuse_several_answers(value, path)
                found |= self._marks(value, path) | self._all_raters(value, path)
                found[name] = self._topics(value, path)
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
        if not self.parses_texts or isinstance(value, ParsedList | ParsedObject):
            return value
        if isinstance(value, list):
            inner = "" if role == "topic" and not path else role  # a bare topic needs no parsing
            return [self._parse_texts(item, path, inner, deeper(depth)) for item in value]
        if isinstance(value, dict) and path:
            key, rest = next_step(path, value)
            inner_value = self._parse_texts(value.get(key), rest, role, deeper(depth))
            return value | {key: inner_value} if key in value else value
        if not isinstance(value, str):
            return value
        leads_to_topics = bool(path) or role == "topic"
        if leads_to_topics and value.strip() in self._no_topic:
            return ParsedList()
        if leads_to_topics and not value.strip():
            return None
        has_scores = role in ("score", "rank") and nested_texts.looks_like_a_list(value)
        if not (leads_to_topics or has_scores):
            return value
        try:
            parsed = nested_texts.parse_list(value)
        except UnparsedError as error:
            words = f'has the text "{value[:80]}". That {error}' if depth else str(error)
            raise UnparsedError(words) from None
        return ParsedList(parsed) if isinstance(parsed, list) else ParsedObject(parsed)

    def _note_paths(self, value: Any, path: str) -> None:
        for walked, keys in objects_on_the_way(value, path):
            if len(self.offered) < MOST_FIELDS:
                self.offered.update(f"{self.name}.{walked}{key}" for key in keys)
            if (key := next_step(path.removeprefix(walked), keys)[0]) in keys:
                self.offered.add(f"{self.name}.{walked}{key}")

    def _refuse_several_answers(self, value: Any, path: str) -> None:
        """Their topics would be taken together."""
        on_the_way = passed(value, path) if self._has_answers else ()
        answers = sum(isinstance(each, ParsedList | ParsedObject) for _, each in on_the_way)
        if answers > 1:
            raise CellError(f"has {answers} answers. Keep one with `where`, as by its index")

    def _marks(self, value: Any, path: str) -> dict[str, str]:
        """What says of a failed call or a skipped task lies on the way to its topics."""
        marks = {NO_ANSWER: as_condition(breaks_off(value, path))} if self._has_answers else {}
        for walked, keys in objects_on_the_way(value, path):
            for key, inner in keys.items():
                name = f"{self.name}.{walked}{key}"
                if is_a_mark(name, self.spec) and marks.get(name, "") in ("", "false"):
                    marks[name] = as_condition(inner)
        return marks

    def _all_raters(self, value: Any, path: str) -> dict[str, list[str]]:
        """Those on the way to truth's topics."""
        raters = []
        for walked, keys in objects_on_the_way(value, path) if isinstance(self.spec, Truth) else ():
            names = {f"{self.name}.{walked}{key}": inner for key, inner in keys.items()}
            if (name := rater_column(names, self.spec)) and names[name] is not None:
                raters.append(str(names[name]))
        return {ALL_RATERS: raters} if raters else {}

    def _topics(self, value: Any, path: str) -> Any:
        """Of a language model's answer, not every part has a text."""
        topics = follow(value, path, scores_as_pairs)
        if not self.parses_texts:
            return topics
        return [topic for topic in flat([topics]) if topic is not None]

    def _beside_topics(self, value: Any, to_topics: str, path: str, in_a_list: bool = False) -> Any:
        """The value at `path`. If that parts from `to_topics` within a list, one for each topic."""
        if isinstance(value, list) and path:
            return flat([self._beside_topics(item, to_topics, path, True) for item in value])
        if isinstance(value, dict) and to_topics and path:
            topics_key, rest_to_topics = next_step(to_topics, value)
            key, rest = next_step(path, value)
            if key == topics_key:
                return self._beside_topics(value.get(key), rest_to_topics, rest, in_a_list)
        found = follow(value, path)
        if not in_a_list:
            return found
        topics = len(flat([self._topics(value, to_topics)])) if to_topics else 1
        if isinstance(found, list) and len(found) != topics:
            raise CellError("has a list of scores or verdicts that is not as long as its topics")
        return found if isinstance(found, list) else [found] * topics


class Opener:
    """Opens the batches of one file."""

    def __init__(self, spec: Input, file: str, key: str) -> None:
        self._spec, self._file, self._key = spec, file, key
        self._roots: dict[str, _NestedColumn] | None = None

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

    def _find_roots(
        self, batch: pl.DataFrame, as_json: Collection[str]
    ) -> dict[str, _NestedColumn]:
        roots: dict[str, _NestedColumn] = {}
        for name, role in columns_in_use(self._spec).items():
            column, path = split_path(name, batch.columns, self._file) or (None, "")
            if column is None:
                continue
            root = roots.get(column) or _NestedColumn(column, column in as_json, self._spec)
            may_be_a_list = bool(path) or role in ("topic", "score", "rank")
            is_text = batch.schema[column] == pl.String
            if root.is_json or (root.parses_texts and is_text and may_be_a_list):
                roots[column], root.paths[name] = root, path
        return roots

    def _turn(self, root: _NestedColumn) -> tuple[bool, bool]:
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
        self, root: _NestedColumn, column: UserColumn, is_wanted: list[bool]
    ) -> dict[str, pl.Series]:
        """A column for each of its names, and empty ones beside them, so that messages name those.

        Rows that its conditions rule out are then no longer wanted.
        """
        cells, where = [], self._spec.where
        for row, text in enumerate(column.as_text()):
            try:
                cells.append(root.open(text, is_wanted[row]))
            except (UnparsedError, NoObjectError) as error:
                if not self._skips_unusable(root):
                    raise column.fault(row, f"which {error}. {self._remedy(root)}.") from None
                cells.append({NO_ANSWER: "true"})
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

    def _skips_unusable(self, root: _NestedColumn) -> bool:
        spec = self._spec
        return isinstance(spec, Predictions) and spec.skip_unusable and spec.topic in root.paths

    def _remedy(self, root: _NestedColumn) -> str:
        """For a cell that is not what the config says."""
        if not root.parses_texts:
            return "For one in text, set layout: list_text"
        means_none = "If that text means no topics, list it in `no_topic`"
        if not isinstance(self._spec, Predictions):
            return f"{means_none}. Otherwise correct it, or leave such rows out with `where`"
        return (
            f"{means_none}. To leave such rows out, set `{self._key}.skip_unusable: true`, and say "
            "in `unanswered` what they cost"
        )
