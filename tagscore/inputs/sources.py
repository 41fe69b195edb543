"""Each input as a list of parts, with its columns checked before any row is counted."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.configs.model import ARTICLES, TRUTH, config_key
from tagscore.inputs.columns import find_column, require_column
from tagscore.inputs.conversion import NOTES, ROWS, ConvertJob, Notes, convert_file
from tagscore.inputs.listing import File, find_files
from tagscore.inputs.rows import Column, Part, open_parquet
from tagscore.runtime import storage
from tagscore.runtime.cache import code_version, digest
from tagscore.runtime.run import Run

_DECISIONS = {"path", "marker", "threshold", "thresholds", "top_k"}  # no part of a conversion


@dataclass(frozen=True)
class Footer:
    file: File
    stamp: str
    path: str  # of the Parquet file to read
    rows: int = 0
    columns: list[str] = field(default_factory=list)
    plain: bool = False  # whether the file is read as it is
    notes: Notes | None = None


@dataclass(frozen=True)
class Source:
    name: str
    parts: list[Part]
    waiting: list[File]  # for their marker
    columns: dict[str, list[str]]  # of each of the user's files
    stamps: dict[str, str]  # likewise
    topics: set[str]  # named by the columns of wide files
    pair_keys: set[str]  # partition keys that are its ids or topics

    @property
    def scored(self) -> bool:
        return any("score" in part.columns for part in self.parts)


def read_source(run: Run, name: str, spec: Input) -> Source:
    files, waiting = find_files(config_key(name), spec.path, spec.marker)
    with ThreadPoolExecutor(16 if storage.is_remote(spec.path) else 1) as threads:
        footers = list(threads.map(lambda file: _footer(file, spec), files))
    unread = [footer for footer in footers if not footer.plain]
    others = _convert(run, name, spec, unread)
    if isinstance(spec, Predictions) and spec.layout == "wide":
        binary = [it for it in unread if not getattr(others[it.file.path].notes, "scored", False)]
        if spec.needs_scores or len(binary) < len(unread):
            others |= _convert(run, name, spec, binary, scored=True)
    footers = [others.get(footer.file.path, footer) for footer in footers]
    pair_names = {it.casefold() for it in (spec.article, getattr(spec, "topic", spec.article))}
    source = Source(
        name,
        [_part(footer, spec, config_key(name)) for footer in footers],
        waiting,
        {it.file.path: it.notes.columns if it.notes else it.columns for it in footers},
        {footer.file.path: footer.stamp for footer in footers},
        {topic for footer in footers if footer.notes for topic in footer.notes.topics},
        {key for file in files for key in file.partition if key.casefold() in pair_names},
    )
    if isinstance(spec, Predictions):
        _check_scores(source, spec)
    return source


def _footer(file: File, spec: Input) -> Footer:
    try:
        stamp = storage.stamp(file.path)
    except FileNotFoundError:
        raise InputError(f"{file.path} is listed but is not there. Is it a broken link?") from None
    if file.format != "parquet":
        return Footer(file, stamp, file.path)
    with open_parquet(file.path, file.path) as parquet:
        schema, rows = parquet.schema_arrow, parquet.metadata.num_rows
    plain = True
    if isinstance(spec, Pairs):
        topic = find_column(spec.topic, schema.names, file.path)
        nested = topic is not None and pa.types.is_nested(schema.field(topic).type)
        plain = not (nested or spec.separator or spec.layout == "wide")
    return Footer(file, stamp, file.path, rows, schema.names, plain)


def _convert(
    run: Run, name: str, spec: Input, footers: list[Footer], scored: bool = False
) -> dict[str, Footer]:
    if not footers:
        return {}
    role: dict[str, Any] = {name if name in (TRUTH, ARTICLES) else "predictions": spec}
    settings = spec.model_dump(exclude=_DECISIONS)
    keys = {digest(code_version(), it.file, it.stamp, settings, scored): it for it in footers}
    jobs = [
        ConvertJob(
            file=keys[key].file,
            stamp=keys[key].stamp,
            key=config_key(name),
            scored=scored,
            memory=run.budget.per_worker,
            entry=run.cache.path(key),
            **role,
        )
        for key in run.cache.claim(keys)
    ]
    run.map(f"Converting {name}", convert_file, jobs)
    converted = {}
    for key, footer in keys.items():
        notes = Notes.model_validate_json((run.cache.open(key) / NOTES).read_bytes())
        converted[footer.file.path] = replace(
            footer,
            path=f"{run.cache.path(key)}/{ROWS}",
            rows=notes.rows,
            columns=notes.columns,
            notes=notes,
        )
    return converted


def _part(footer: Footer, spec: Input, key: str) -> Part:
    file, names = footer.file, {}
    if footer.notes and isinstance(spec, Pairs):
        scored = footer.notes.scored and isinstance(spec, Predictions)
        names = {name: name for name in ("article_id", "topic", *["score"] * scored)}
    elif footer.rows:
        found = list(dict.fromkeys([*footer.columns, *file.partition]))
        names["article_id"] = require_column(spec.article, found, file.path, f"{key}.article")
        if isinstance(spec, Pairs):
            names["topic"] = require_column(spec.topic, found, file.path, f"{key}.topic")
        if isinstance(spec, Predictions) and (
            score := find_column(spec.score or "score", found, file.path)
        ):
            names["score"] = score
    return Part(
        path=footer.path,
        shown=file.path,
        stamp=footer.stamp if footer.plain else footer.path,  # which names all that made it
        partition=file.partition,
        rows=footer.rows,
        columns={name: Column(name=column) for name, column in names.items()},
    )


def _check_scores(source: Source, spec: Predictions) -> None:
    key = config_key(source.name)
    for part in source.parts:
        if not part.rows or "score" in part.columns:
            continue
        if part.path != part.shown and source.scored and spec.layout == "long":
            part.columns["score"] = Column(name="score")  # right for a file of empty lists
        elif source.scored or spec.score or spec.needs_scores:
            reason = "its other files have scores" if source.scored else f"{key} needs scores"
            raise InputError(
                f'{part.shown} has no scores in a column "{spec.score or "score"}" (it has '
                f"{', '.join(source.columns[part.shown][:12])}), but {reason}.\n"
                f"Write the scores, or name their column in the config, as {key}.score."
            )
