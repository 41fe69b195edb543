"""Files of other formats and shapes become plain Parquet in the cache, once per change."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs, Predictions
from tagscore.inputs import shapes
from tagscore.inputs.formats import read_file
from tagscore.inputs.listing import File
from tagscore.inputs.rows import BATCH_ROWS, unchanged, write_batches
from tagscore.runtime.cache import building
from tagscore.runtime.jobs import Job

ROWS = "rows.parquet"
NOTES = "notes.json"


class Notes(BaseModel):
    """What a conversion learned about the user's file."""

    columns: list[str] = []
    topics: list[str] = []  # the columns of a wide file, which count in L even if never set
    scored: bool = False
    rows: int = 0


class ConvertJob(Job):
    file: File
    stamp: str
    key: str  # the input's place in the config
    articles: Input | None = None
    truth: Pairs | None = None
    predictions: Predictions | None = None
    scored: bool  # whether a wide file holds scores even if they are all 0 or 1
    memory: int
    entry: str


def convert_file(path: str) -> None:
    with (
        ConvertJob.open(path) as (job, scratch),
        building(job.entry, scratch) as folder,
        unchanged(job.file.path, job.stamp),
    ):
        notes = Notes()
        notes.rows = write_batches(_converted(job, scratch, notes), folder / ROWS)
        (folder / NOTES).write_text(notes.model_dump_json())


def _converted(job: ConvertJob, scratch: Path, notes: Notes) -> Iterator[pl.DataFrame]:
    file, spec = job.file, job.predictions or job.truth

    def batches() -> Iterator[pl.DataFrame]:
        for batch in read_file(file, scratch, spec or job.articles, job.memory):
            inner = [name for column in batch for name in shapes.item_fields(column) if spec]
            notes.columns = batch.columns + inner
            yield batch

    if spec is None:
        yield from batches()
    elif spec.layout == "long":
        for batch in batches():
            batch = shapes.with_partition(batch, file.partition)
            rows = shapes.long_pairs(batch, spec, file.path, job.key)
            notes.scored = "score" in rows.columns
            yield rows if notes.scored else rows.with_columns(score=pl.lit(None, pl.Float64))
    else:
        tables = (shapes.wide_cells(batch, spec, file.path, job.key) for batch in batches())
        score = next(filter(None, map(shapes.first_score, tables)), None)
        if score and job.truth:
            raise InputError(
                f'{file.path}: the column "{score[0]}" holds {score[1]:g}, but in wide truth '
                "every column besides the id is a topic with 0 or 1. Remove or correct it."
            )
        notes.scored = job.scored or score is not None
        for batch in batches():
            cells = shapes.wide_cells(
                batch.drop(file.partition, strict=False), spec, file.path, job.key
            )
            notes.topics = cells.columns[1:]
            step = max(1, 4 * BATCH_ROWS // cells.width)
            yield from (shapes.wide_pairs(some, notes.scored) for some in cells.iter_slices(step))
