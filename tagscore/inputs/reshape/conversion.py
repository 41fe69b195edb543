"""Files of other formats and layouts become plain Parquet in the cache, once per change."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq
from pydantic import BaseModel

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Articles, Input, Origin, Pairs, Predictions, Sheets, Truth
from tagscore.inputs.columns import columns_in_use, require_columns
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats.arrow_columns import split_path
from tagscore.inputs.formats.parquet_files import column_bytes
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.formats.spreadsheet_cells import unguarded
from tagscore.inputs.reshape import long_tables
from tagscore.inputs.reshape.conditions import Matches, meet, on_columns
from tagscore.inputs.reshape.marks import NO_ANSWER, Marks, count_marks, marking_columns
from tagscore.inputs.reshape.raters import ALL_RATERS, require_raters
from tagscore.inputs.reshape.sheet_rows import done_pairs, read_sheet
from tagscore.inputs.reshape.wide_tables import WideCells, wide_cells
from tagscore.inputs.rows import IS_REJECTED, RATER, WEIGHT, unchanged
from tagscore.runtime import storage
from tagscore.runtime.budget import KERNELS
from tagscore.runtime.cache import digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.workspace import Workspace

_ROWS = "rows.parquet"
_NOTES = "notes.json"
_NO_SCORE = pl.lit(None, pl.Float64)
_NO_VOTES = {IS_REJECTED: pl.lit(None, pl.Boolean), RATER: pl.lit(None, pl.String)}
_ROLES = {  # fields of the job
    Articles: "articles",
    Truth: "truth",
    Sheets: "sheets",
    Pairs: "training_truth",
    Predictions: "predictions",
}

# Keys of an input.
_NOT_ABOUT_CONTENT = {
    *Origin.model_fields,
    *("marker", "since", "until", "match"),
    *("threshold", "thresholds", "min_precision", "top_k"),
}


class Notes(BaseModel):
    """What a conversion learned about the user's file."""

    columns: list[str] = []
    topics: list[str] = []  # the columns of a wide file, which count in L even if never set
    scored: bool = False
    rows: int = 0
    id_bytes: int = 0  # that their ids take, encoded but not compressed
    records: int = 0  # the rows of the user's file
    articles: int = 0  # about how many those that meet `where` have
    filled_lists: int = 0  # of topics, in those rows
    marks: dict[str, Marks] = {}  # by column
    has_bytes: bool = True
    matches: Matches = {}
    votes: set[str] = set()  # which of is_rejected and rater its rows have
    # Of wide truth.
    first_blank: tuple[str, str] | None = None  # its column and article
    has_zeros: bool = False


@dataclass(frozen=True)
class Conversion:
    parquet: str  # its path, which names all that made it
    notes: Notes


class ConvertJob(CachedJob):
    stage = "inputs"
    file: File
    stamp: str
    key: str  # the input's place in the config
    # The input's settings are in the one of these that has their type.
    articles: Articles | None = None
    truth: Truth | None = None
    sheets: Sheets | None = None
    training_truth: Pairs | None = None
    predictions: Predictions | None = None
    scored: bool  # whether a wide file holds scores even if they are all 0 or 1
    only_a_sample: bool
    memory: int

    @property
    def spec(self) -> Input:
        spec = self.predictions or self.truth or self.sheets or self.training_truth or self.articles
        assert spec
        return spec


def needs_reshaping(spec: Input, file: File, columns: list[str], nested: list[str]) -> bool:
    """Else each row of a file with those columns is a pair or an article as it stands."""
    if on_columns(spec.where, file) or spec.numbered_rows:
        return True
    places = (split_path(name, columns, file.path) for name in columns_in_use(spec))
    if any(place and place[0] in nested for place in places):
        return True
    if not isinstance(spec, Pairs):
        return False
    if marking_columns(columns, spec) or (isinstance(spec, Predictions) and spec.has_only_an_order):
        return True
    if isinstance(spec, Truth) and spec.rater:
        return True
    changes_rows = spec.separator or spec.score_separator or spec.positive_if or spec.no_topic
    return bool(changes_rows or spec.layout != "long")


def convert_files(
    workspace: Workspace, key: str, spec: Input, stamps: dict[str, str], files: list[File]
) -> dict[str, Conversion]:
    """The conversion of each of these files of the input at that key, by its path."""
    conversions = _convert(workspace, key, spec, stamps, files, scored=False)
    if isinstance(spec, Predictions) and spec.layout == "wide":
        # A file of only 0 and 1 holds scores too, if the config or another file shows that.
        binary = [file for file in files if not conversions[file.path].notes.scored]
        if spec.needs_scores or len(binary) < len(files):
            conversions |= _convert(workspace, key, spec, stamps, binary, scored=True)
    return conversions


def _convert(
    workspace: Workspace,
    key: str,
    spec: Input,
    stamps: dict[str, str],
    files: list[File],
    scored: bool,
) -> dict[str, Conversion]:
    if not files:
        return {}
    memory = workspace.budget.per_worker
    if isinstance(spec, Pairs) and spec.layout == "wide":  # its columns take much, so one at a time
        workspace = workspace.with_room_for(workspace.budget.usable)
        memory = workspace.budget.per_worker + KERNELS
    role: dict[str, Any] = {_ROLES[type(spec)]: spec}
    settings = spec.model_dump(exclude=_NOT_ABOUT_CONTENT), scored, workspace.only_samples
    jobs = {
        _conversion_key(file, stamps[file.path], settings): ConvertJob(
            file=file,
            stamp=stamps[file.path],
            key=key,
            scored=scored,
            only_a_sample=workspace.only_samples,
            memory=memory,
            **role,
        )
        for file in files
    }
    conversions = {}
    for name, entry in workspace.run_cached(f"Converting {key}", convert_file, jobs).items():
        notes = Notes.model_validate_json(entry.read(_NOTES))
        conversions[jobs[name].file.path] = Conversion(f"{entry.path}/{_ROWS}", notes)
    return conversions


def _conversion_key(file: File, stamp: str, settings: Any) -> str:
    table = file.table.digest if file.table else None
    return digest(file.path, file.partition, table, file.version(stamp), settings)


def convert_file(path: str) -> None:
    """Run the job at that path."""
    with ConvertJob.build(path) as (job, folder, scratch), unchanged(job.file.location, job.stamp):
        notes, spec = Notes(has_bytes=storage.size(job.file.location) > 0), job.spec
        if not isinstance(spec, Pairs):
            batches = _read(job, scratch, notes)
        elif job.sheets:
            pairs = done_pairs(read_sheet(job.file, job.sheets, scratch))
            batches = iter([pairs.select("article_id", "topic", WEIGHT)])
        elif spec.layout == "wide":
            batches = _wide_pairs(job, spec, scratch, notes)
        else:
            batches = _long_pairs(job, spec, scratch, notes)
        if job.truth:
            batches = _with_votes(batches, job.truth, job.file, notes)
        notes.rows = storage.write_batches(batches, folder / _ROWS)
        if notes.rows:
            ids = "article_id" if isinstance(spec, Pairs) else spec.article
            notes.id_bytes = column_bytes(pq.read_metadata(folder / _ROWS), ids)
        (folder / _NOTES).write_text(notes.model_dump_json())


def _read(job: ConvertJob, scratch: Path, notes: Notes) -> Iterator[pl.DataFrame]:
    """The rows that meet `where`. Like the functions below, it fills in `notes` as it reads."""
    file, conditions = job.file, on_columns(job.spec.where, job.file)
    notes.records = 0  # a wide table is read twice
    for batch in read_file(file, scratch, job.spec, job.key, job.memory, job.only_a_sample):
        names = dict.fromkeys([*notes.columns, *batch.columns])
        notes.columns = [name for name in names if name not in (NO_ANSWER, ALL_RATERS)]
        notes.records += batch.height
        if job.predictions and job.predictions.skip_unusable and NO_ANSWER in batch.columns:
            batch = batch.filter(batch.get_column(NO_ANSWER).ne_missing("true"))
        if conditions:
            wanted = dict.fromkeys(conditions, "where")
            found = require_columns(wanted, batch.columns, file.path, job.key)
            columns = {name: batch.get_column(column) for name, column in found.items()}
            batch = batch.filter(meet(columns, conditions, file.path, "where", notes.matches))
        yield batch


def _long_pairs(
    job: ConvertJob, spec: Pairs, scratch: Path, notes: Notes
) -> Iterator[pl.DataFrame]:
    for batch in _read(job, scratch, notes):
        batch = long_tables.with_partition(batch, job.file.partition)
        reshaping = long_tables.Reshaping(batch, spec, job.file.path, job.key)
        pairs = reshaping.pairs(notes.matches)
        notes.columns += [name for name in reshaping.fields if name not in notes.columns]
        notes.scored |= "score" in pairs.columns
        notes.articles += reshaping.ids.n_unique()
        notes.filled_lists += reshaping.filled_lists
        for name in marking_columns(batch.columns, spec):
            marks = notes.marks.setdefault(name, Marks())
            count_marks(batch.get_column(name), reshaping.ids, pairs, marks)
        yield pairs if "score" in pairs.columns else pairs.with_columns(score=_NO_SCORE)


def _wide_pairs(
    job: ConvertJob, spec: Pairs, scratch: Path, notes: Notes
) -> Iterator[pl.DataFrame]:
    def read_cells() -> Iterator[WideCells]:
        for batch in _read(job, scratch, notes):
            yield wide_cells(batch, spec, job.file, job.key, notes.matches)

    if job.predictions:
        notes.scored = job.scored or any(cells.first_score() for cells in read_cells())
    for cells in read_cells():
        if not job.predictions:
            _check_truth(cells, job, notes)
        notes.topics = cells.topics
        yield cells.pairs(notes.scored)


def _with_votes(
    batches: Iterator[pl.DataFrame], spec: Truth, file: File, notes: Notes
) -> Iterator[pl.DataFrame]:
    """Truth's batches, each with the same columns and checked for its raters.

    Under a mask, a CSV may be from `audit --unverified`, and so loses its guarding apostrophes.
    """
    for pairs in batches:
        notes.votes |= _NO_VOTES.keys() & pairs.columns
        absent = {name: null for name, null in _NO_VOTES.items() if name not in pairs.columns}
        pairs = pairs.with_columns(**absent).select("article_id", "topic", *_NO_VOTES)
        if spec.rater:
            require_raters(pairs, spec, file.path)
        if spec.unlisted == "unknown" and file.format == "csv":
            pairs = pairs.with_columns(
                **{name: unguarded(pl.col(name)) for name in ("article_id", "topic")}
            )
        yield pairs


def _check_truth(cells: WideCells, job: ConvertJob, notes: Notes) -> None:
    if found := cells.first_score():
        column, article, value = found
        unchecked = " If it means unchecked, set truth.unlisted: unknown." * (value == -1)
        raise InputError(
            f'{job.file.path}: the column "{column}" holds {value:g} for the article "{article}", '
            "but in wide truth every column besides the id is a topic with 0 or 1. Correct it, or "
            f"list it in {job.key}.ignore.{unchecked}"
        )
    notes.has_zeros |= (cells.numbers == 0).any()
    if not notes.first_blank and (found := cells.first(cells.numbers.is_null())):
        notes.first_blank = found[:2]
