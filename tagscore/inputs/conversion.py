"""Files of other formats and shapes become plain Parquet in the cache, once per change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Articles, Input, Pairs, Predictions
from tagscore.configs.model import config_key
from tagscore.inputs import shapes
from tagscore.inputs.formats import read_file
from tagscore.inputs.listing import File
from tagscore.inputs.rows import unchanged
from tagscore.runtime.budget import KERNELS
from tagscore.runtime.cache import digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.storage import write_batches
from tagscore.runtime.workspace import Workspace

_ROWS = "rows.parquet"
_NOTES = "notes.json"
_ROLES = {Articles: "articles", Pairs: "truth", Predictions: "predictions"}  # fields of the job

# Keys of an input.
_NOT_ABOUT_CONTENT = {
    *("path", "marker", "since", "until"),
    *("threshold", "thresholds", "min_precision", "top_k"),
}


class Notes(BaseModel):
    """What a conversion learned about the user's file."""

    columns: list[str] = []
    topics: list[str] = []  # the columns of a wide file, which count in L even if never set
    scored: bool = False
    rows: int = 0


@dataclass(frozen=True)
class Conversion:
    parquet: str  # its path, which names all that made it
    notes: Notes


class ConvertJob(CachedJob):
    file: File
    stamp: str
    key: str  # the input's place in the config
    # The input's settings are in the one of these that has their type.
    articles: Articles | None = None
    truth: Pairs | None = None
    predictions: Predictions | None = None
    scored: bool  # whether a wide file holds scores even if they are all 0 or 1
    memory: int


def convert_files(
    workspace: Workspace, source: str, spec: Input, files: list[File], stamps: dict[str, str]
) -> dict[str, Conversion]:
    """The conversion of each of a source's files, by its path."""
    conversions = _convert(workspace, source, spec, files, stamps, scored=False)
    if isinstance(spec, Predictions) and spec.layout == "wide":
        # A file of only 0 and 1 holds scores too, if the config or another file shows that.
        binary = [file for file in files if not conversions[file.path].notes.scored]
        if spec.needs_scores or len(binary) < len(files):
            conversions |= _convert(workspace, source, spec, binary, stamps, scored=True)
    return conversions


def _convert(
    workspace: Workspace,
    source: str,
    spec: Input,
    files: list[File],
    stamps: dict[str, str],
    scored: bool,
) -> dict[str, Conversion]:
    if not files:
        return {}
    memory = workspace.budget.per_worker
    if isinstance(spec, Pairs) and spec.layout == "wide":  # its columns take much, so one at a time
        workspace = replace(workspace, budget=replace(workspace.budget, cores=1))
        memory = workspace.budget.per_worker + KERNELS
    role: dict[str, Any] = {_ROLES[type(spec)]: spec}
    settings = spec.model_dump(exclude=_NOT_ABOUT_CONTENT)
    jobs = {
        digest(file, stamps[file.path], settings, scored): ConvertJob(
            file=file,
            stamp=stamps[file.path],
            key=config_key(source),
            scored=scored,
            memory=memory,
            **role,
        )
        for file in files
    }
    conversions = {}
    for key, entry in workspace.run_cached(f"Converting {source}", convert_file, jobs).items():
        notes = Notes.model_validate_json((entry.folder / _NOTES).read_bytes())
        conversions[jobs[key].file.path] = Conversion(f"{entry.path}/{_ROWS}", notes)
    return conversions


def convert_file(path: str) -> None:
    """Run the job at that path."""
    with ConvertJob.build(path) as (job, folder, scratch), unchanged(job.file.path, job.stamp):
        notes = Notes()
        spec = job.predictions or job.truth
        if spec is None:
            batches = _read(job, scratch, notes)
        elif spec.layout == "long":
            batches = _long_pairs(job, spec, scratch, notes)
        else:
            batches = _wide_pairs(job, spec, scratch, notes)
        notes.rows = write_batches(batches, folder / _ROWS)
        (folder / _NOTES).write_text(notes.model_dump_json())


def _read(job: ConvertJob, scratch: Path, notes: Notes) -> Iterator[pl.DataFrame]:
    """The file's own columns. Like the two functions below, it fills in `notes` as it reads."""
    spec = job.predictions or job.truth or job.articles
    for batch in read_file(job.file, scratch, spec, job.memory):
        notes.columns = batch.columns
        if isinstance(spec, Pairs):
            notes.columns += [name for column in batch for name in shapes.item_fields(column)]
        yield batch


def _long_pairs(
    job: ConvertJob, spec: Pairs, scratch: Path, notes: Notes
) -> Iterator[pl.DataFrame]:
    for batch in _read(job, scratch, notes):
        batch = shapes.with_partition(batch, job.file.partition)
        pairs = shapes.long_pairs(batch, spec, job.file.path, job.key)
        notes.scored = "score" in pairs.columns
        yield pairs if notes.scored else pairs.with_columns(score=pl.lit(None, pl.Float64))


def _wide_pairs(
    job: ConvertJob, spec: Pairs, scratch: Path, notes: Notes
) -> Iterator[pl.DataFrame]:
    def read_cells() -> Iterator[shapes.WideCells]:
        for batch in _read(job, scratch, notes):
            yield shapes.wide_cells(batch, spec, job.file, job.key)

    if job.predictions:
        notes.scored = job.scored or any(cells.first_score() for cells in read_cells())
    for cells in read_cells():
        if job.truth and (found := cells.first_score()):
            column, value = found
            raise InputError(
                f'{job.file.path}: the column "{column}" holds {value:g}, but in wide truth '
                "every column besides the id is a topic with 0 or 1. Remove or correct it."
            )
        notes.topics = cells.topics
        yield cells.pairs(notes.scored)
