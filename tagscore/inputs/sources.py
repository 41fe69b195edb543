"""A source is one input's files and how to read them. Its columns are checked before counting."""

from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from tagscore.configs.errors import InputError, NotReadyError, some
from tagscore.configs.inputs import Input, Pairs, Predictions, Sheets, Truth
from tagscore.configs.model import AUDITS, config_key
from tagscore.inputs.columns import (
    did_you_mean,
    find_column,
    require_column,
    require_columns,
)
from tagscore.inputs.discover.files import File, partition_name
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.discover.listing import Listing
from tagscore.inputs.discover.table_logs import TableLog
from tagscore.inputs.formats.parquet_files import column_bytes, open_parquet
from tagscore.inputs.formats.table_files import LoggedParquet
from tagscore.inputs.reshape.conditions import may_have_rows
from tagscore.inputs.reshape.conversion import Conversion, Notes, convert_files, needs_reshaping
from tagscore.inputs.reshape.raters import rater_column
from tagscore.inputs.rows import IS_REJECTED, RATER, WEIGHT, Column, SourceFile
from tagscore.runtime import storage
from tagscore.runtime.cache import Footer
from tagscore.runtime.workspace import Workspace


@dataclass(frozen=True)
class Source:
    name: str  # truth, articles or a model's
    files: list[SourceFile]
    waiting: list[File]  # for their marker
    columns: dict[str, list[str]]  # that each of the user's files has, by its path
    listed: dict[str, File]  # likewise
    versions: dict[str, str]  # likewise
    notes: dict[str, Notes]  # likewise, of those that were converted
    absent: dict[str, list[str]]  # likewise, the columns that its table gained after it was written
    pair_keys: set[str]  # partition keys that are its ids or topics, or that `where` selects by
    unread_logs: list[TableLog]

    @property
    def topics(self) -> set[str]:
        """Those that the columns of wide files name."""
        return {topic for notes in self.notes.values() for topic in notes.topics}

    @property
    def empty_files(self) -> list[SourceFile]:
        """Those without any bytes."""
        return [
            file for file in self.files if file.is_converted and not self.notes[file.path].has_bytes
        ]

    @property
    def scored(self) -> bool:
        return self.has("score")

    def has(self, column: str) -> bool:
        """Whether its rows have that canonical column."""
        return any(column in file.columns for file in self.files)

    @property
    def filled_files(self) -> list[SourceFile]:
        """The files that have rows."""
        return [file for file in self.files if file.rows]

    def find_column(self, file: SourceFile, name: str) -> str | None:
        """The column or partition key of that name in one of its files, in any case."""
        offered = dict.fromkeys([*self.columns[file.path], *file.partition])
        return find_column(name, offered, file.path)


def read_source(workspace: Workspace, finder: Finder, name: str, spec: Input) -> Source:
    """List an input's files, and convert those that are not Parquet with a row per pair."""
    key = AUDITS if isinstance(spec, Sheets) else config_key(name)
    listed, waiting, unread_logs = _within_where(finder.find(key, spec, spec.marker), key, spec)
    if spec.numbered_rows and len(listed) > 1:
        raise InputError(
            f"{key}.numbered_rows is for one file, and {spec.place} has {len(listed):,}. Name one, "
            "or give the articles ids."
        )
    known_footers = workspace.cache.manifest.footers
    stamps, footers = _inspect_files(listed, spec, known_footers.get(name, {}))
    known_footers[name] = footers
    others = [file for file in listed if _needs_conversion(file, footers.get(file.path), spec)]
    conversions = convert_files(workspace, key, spec, stamps, others)

    files, columns = [], {}
    for file in listed:
        if conversion := conversions.get(file.path):
            files.append(_converted_file(file, conversion, spec, key))
            columns[file.path] = conversion.notes.columns
        else:
            files.append(_plain_file(file, stamps[file.path], footers[file.path], spec, key))
            columns[file.path] = footers[file.path].columns

    notes = {path: conversion.notes for path, conversion in conversions.items()}
    source = Source(
        name,
        files,
        waiting,
        columns,
        {file.path: file for file in listed},
        {file.path: file.version(stamps[file.path]) for file in listed},
        notes,
        {path: footer.absent for path, footer in footers.items() if footer.absent},
        _pair_keys(listed, spec),
        unread_logs,
    )
    if isinstance(spec, Pairs):
        _check_ignored(source, spec)
    if isinstance(spec, Truth):
        _check_votes(source, spec)
    if isinstance(spec, Predictions):
        _check_scores(source, spec)
    return source


def _within_where(listing: Listing, key: str, spec: Input) -> Listing:
    """Without the files whose partition `where` rules out."""
    ready, waiting = (
        [file for file in files if may_have_rows(spec.where, file)] for files in listing[:2]
    )
    if not ready:
        names = dict.fromkeys(partition_name(file.partition) for file in listing.ready)
        raise NotReadyError(
            f"{key}.where: it rules out every partition of {spec.place} that is ready "
            f"({some(names, 3)}). Values are compared as text."
        )
    return Listing(ready, waiting, listing.unread_logs)


def _inspect_files(
    files: list[File], spec: Input, known: dict[str, Footer]
) -> tuple[dict[str, str], dict[str, Footer]]:
    """By path: the stamp of every file, and the footer of every Parquet file."""
    inspect = partial(_inspect, spec=spec, known=known)
    inspected = storage.map_files(inspect, files, lambda file: file.location)
    stamps, footers = {}, {}
    for file, (stamp, footer) in zip(files, inspected, strict=True):
        stamps[file.path] = stamp
        if footer:
            footers[file.path] = footer
    return stamps, footers


def _inspect(file: File, spec: Input, known: dict[str, Footer]) -> tuple[str, Footer | None]:
    try:
        stamp = storage.stamp(file.location)
    except FileNotFoundError:
        raise InputError(f"{file.path} is listed but is not there. Is it a broken link?") from None
    footer, table = known.get(file.path), file.table.digest if file.table else ""
    if footer and (footer.stamp, footer.article, footer.table) == (stamp, spec.article, table):
        return stamp, footer
    if file.format != "parquet":
        return stamp, None
    with open_parquet(file.location, file.path) as parquet:
        logged, metadata = LoggedParquet(parquet, file), parquet.metadata
    return stamp, Footer(
        stamp=stamp,
        rows=metadata.num_rows,
        columns=logged.schema.names,
        nested=[field.name for field in logged.schema if pa.types.is_nested(field.type)],
        table=table,
        is_renamed=logged.is_renamed,
        absent=logged.absent,
        article=spec.article,
        id_bytes=column_bytes(metadata, spec.article),
    )


def _needs_conversion(file: File, footer: Footer | None, spec: Input) -> bool:
    if footer is None or footer.is_renamed or file.deleted or file.result:
        return True
    return needs_reshaping(spec, file, footer.columns, footer.nested)


def _plain_file(file: File, stamp: str, footer: Footer, spec: Input, key: str) -> SourceFile:
    columns = _map_columns(file, footer.columns, spec, key) if footer.rows else {}
    flat = [name for name in [*footer.columns, *file.partition] if name not in footer.nested]
    if columns and (rater := rater_column(flat, spec)):
        columns[RATER] = Column(name=rater)
    return SourceFile(
        path=file.path,
        parquet=file.path,
        stamp=stamp,
        partition=file.partition,
        rows=footer.rows,
        id_bytes=footer.id_bytes,
        columns=columns,
    )


def _converted_file(file: File, conversion: Conversion, spec: Input, key: str) -> SourceFile:
    notes = conversion.notes
    if isinstance(spec, Pairs):  # its conversion has the canonical names already
        weight = [WEIGHT] if isinstance(spec, Sheets) else []
        names = ["article_id", "topic", *sorted(notes.votes), *weight]
        columns = {name: Column(name=name) for name in names}
        if notes.scored:
            columns["score"] = Column(name="score")
        if notes.scored and spec.layout == "wide":  # whose columns may differ in width
            columns["bits"] = Column(name="bits")
    else:
        columns = _map_columns(file, notes.columns, spec, key) if notes.rows else {}
    return SourceFile(
        path=file.path,
        parquet=conversion.parquet,
        stamp=conversion.parquet,
        partition=file.partition,
        rows=notes.rows,
        id_bytes=notes.id_bytes,
        columns=columns,
    )


def _map_columns(file: File, columns: list[str], spec: Input, key: str) -> dict[str, Column]:
    """The file's columns or partition keys that the config names, by canonical name."""
    offered = list(dict.fromkeys([*columns, *file.partition]))
    found = require_columns(spec.columns, offered, file.path, key)
    names = {"article_id": found[spec.article]}
    if isinstance(spec, Pairs):
        names["topic"] = found[spec.topic]
    if isinstance(spec, Predictions):
        score = find_column(spec.score_column, offered, file.path)
        if score:
            names["score"] = score
    return {canonical: Column(name=name) for canonical, name in names.items()}


def _pair_keys(files: list[File], spec: Input) -> set[str]:
    names = {spec.article.casefold()}
    names.update(name.casefold() for name, values in spec.where.items() if len(values) == 1)
    if isinstance(spec, Pairs):
        names.add(spec.topic.casefold())
    return {key for file in files for key in file.partition if key.casefold() in names}


def _check_ignored(source: Source, spec: Pairs) -> None:
    """A misspelt one may leave a column of flags to count as a topic."""
    offered = list(dict.fromkeys(name for names in source.columns.values() for name in names))
    for name in spec.ignore if offered else ():
        require_column(name, offered, spec.place, f"{config_key(source.name)}.ignore")


def _check_votes(source: Source, spec: Truth) -> None:
    """All of truth's files get the same columns."""
    if spec.unlisted == "unknown" and source.filled_files and not source.has(IS_REJECTED):
        raise InputError(
            f"truth.unlisted: with `unknown`, only listed pairs are judged, and no row of "
            f"{spec.place} can say no. Name the column of answers, as in truth.positive_if: "
            "{answer: accept}"
        )
    names = list(filter(source.has, (IS_REJECTED, RATER)))
    for file in source.filled_files:
        file.columns |= {name: file.columns.pop(name, Column(name="")) for name in names}


def _check_scores(source: Source, spec: Predictions) -> None:
    """All of a model's files have scores, or none has."""
    key, is_scored = config_key(source.name), source.scored or spec.ranked
    for file in source.filled_files:
        if "score" in file.columns:
            continue
        if file.is_converted and is_scored and spec.layout != "wide":
            # A file of empty lists shows no scores. If it does have topics, reading refuses it.
            file.columns["score"] = Column(name="score")
        elif spec.rank:
            require_column(spec.rank, source.columns[file.path], file.path, f"{key}.rank")
        elif is_scored or spec.score or spec.needs_scores:
            reason = "its other files have scores" if is_scored else f"{key} needs scores"
            columns = source.columns[file.path]
            raise InputError(
                f'{file.path} has no scores in a column "{spec.score_column}" (it has '
                f"{some(columns, 12)}), but {reason}. {did_you_mean(spec.score_column, columns)}"
                f"Write the scores, or name their column in the config, as {key}.score."
            )
