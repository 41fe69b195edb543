"""JSON Lines files. A first pass finds their keys, and a second reads the values as text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.inputs.columns import BATCH_CELLS, find_column
from tagscore.inputs.listing import File
from tagscore.sql.database import Database

REMEDY = "Save it as UTF-8 without a byte-order mark, with one JSON object on each line."


@dataclass(frozen=True)
class _Keys:
    """A file's keys, by how their values are read."""

    texts: list[str]
    topics: str | None  # as a list, whether a line has one topic or several
    scores: str | None  # likewise, if any line has a list of them
    float_id: str | None  # the id's key, if any line has a floating-point number there


def read_json(
    file: File, location: dict[str, str], database: Database, spec: Input | None
) -> Iterator[pl.DataFrame]:
    """A row per line, and a column per key that any line has."""
    kinds = dict(database.read("inputs/json_keys", **location).rows())
    keys = _assign_keys(kinds, spec, file.path)
    batches = database.stream(
        "inputs/json",
        max(1, BATCH_CELLS // max(100, len(keys.texts))),
        pointers=[_pointer(key) for key in keys.texts] or ["/"],
        topic=_pointer(keys.topics),
        score=_pointer(keys.scores),
        items=_type_of_topics(file, location, database, keys.topics),
        **location,
    )
    for batch in batches:
        if batch.is_empty():
            continue
        if not kinds:
            raise InputError(f"{file.path} holds no objects. {REMEDY}")
        lines = _as_columns(batch, keys)
        _refuse_drifting_key(lines, keys, file.path)
        yield lines


def _assign_keys(kinds: dict[str, list[str]], spec: Input | None, path: str) -> _Keys:
    """`kinds` has the JSON types that occur under each key."""
    article = find_column(spec.article, kinds, path) if spec else None
    topics = scores = None
    if isinstance(spec, Pairs) and spec.layout == "long":
        topics = find_column(spec.topic, kinds, path)
        if list(kinds) == [article]:  # Spark omits the keys of null values
            topics = spec.topic
    if topics and isinstance(spec, Predictions):
        score = find_column(spec.score or "score", kinds, path)
        if score and "ARRAY" in kinds[score]:
            scores = score
    return _Keys(
        texts=[key for key in kinds if key not in (topics, scores)],
        topics=topics,
        scores=scores,
        float_id=article if article and "DOUBLE" in kinds[article] else None,
    )


def _type_of_topics(
    file: File, location: dict[str, str], database: Database, key: str | None
) -> str:
    """As DuckDB's `from_json` takes it: a list of texts, or of objects with every field seen."""
    layouts = database.read("inputs/json_topics", topic=_pointer(key), **location)
    if layouts["is_float"].any():
        raise InputError(
            f'{file.path}: "{key}" holds floating-point numbers, which lose digits. Quote them.'
        )
    fields = sorted({name for names in layouts["fields"].drop_nulls() for name in names})
    item = dict.fromkeys(fields, "VARCHAR") if fields else "VARCHAR"
    return json.dumps([item])


def _as_columns(batch: pl.DataFrame, keys: _Keys) -> pl.DataFrame:
    columns = {key: batch["cells"].list.get(place) for place, key in enumerate(keys.texts)}
    if keys.float_id:  # as floats, which are then refused like those of any other format
        columns[keys.float_id] = columns[keys.float_id].cast(pl.Float64, strict=False).fill_null(0)
    if keys.topics:
        columns[keys.topics] = batch["topics"]
    if keys.scores:
        columns[keys.scores] = batch["scores"]
    return pl.DataFrame(columns)


def _refuse_drifting_key(lines: pl.DataFrame, keys: _Keys, path: str) -> None:
    """A line with "Topics" in place of "topic" would else be an article without topics."""
    if keys.topics is None:
        return
    lookalikes = [key for key in keys.texts if _stem(key) == _stem(keys.topics)]
    for key in lookalikes:
        if (lines[key].is_not_null() & lines[keys.topics].is_null()).any():
            raise InputError(
                f'{path} has "{keys.topics}" on some lines and "{key}" on others. Use one key.'
            )


def _stem(key: str) -> str:
    return key.strip().casefold().removesuffix("s")


def _pointer(key: str | None) -> str:
    """A JSON pointer to a key, or else to nothing."""
    if key is None:
        return "/\x01"
    return "/" + key.replace("~", "~0").replace("/", "~1")
