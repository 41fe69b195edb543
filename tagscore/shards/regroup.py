"""One pass that deals a pack's rows into scratch buckets by a hash of the id."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa

from tagscore.inputs.rows import Part, read_part
from tagscore.runtime import storage
from tagscore.runtime.jobs import Job
from tagscore.runtime.run import Run
from tagscore.shards.groups import Pack

SCRATCH_PER_ROW = 24  # bytes, beside the id
_HELD_BYTES = 28_000_000
_JOB_ROWS = 100_000_000
_SEED = 7  # another hash than the proof's


class RegroupJob(Job):
    parts: list[Part]
    buckets: int
    wanted: set[int]
    folder: str


def plan_regrouping(
    run: Run, pack: Pack, buckets: int, wanted: set[int]
) -> dict[str, list[RegroupJob]]:
    """The jobs for each source. Each will write the file FOLDER/BUCKET for every wanted bucket."""
    jobs = {}
    for source, parts in pack.parts.items():
        count = max(run.budget.workers, sum(part.rows for part in parts) // _JOB_ROWS)
        jobs[source] = [
            RegroupJob(parts=parts[n::count], buckets=buckets, wanted=wanted, folder=run.new_path())
            for n in range(min(count, len(parts)))
        ]
    return jobs


def regroup_rows(path: str) -> None:
    with RegroupJob.open(path) as (job, scratch):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for bucket in job.wanted:
            (folder / str(bucket)).touch()
        for rows in _held_rows(job.parts):
            numbers = (rows["article_id"].hash(_SEED) % job.buckets).cast(pl.UInt32)
            for (bucket,), some in rows.group_by(numbers.alias("bucket")):
                if bucket in job.wanted:
                    _append(some, folder / str(bucket))
        storage.remove(job.folder)  # a cluster may run a task twice
        storage.move_folder(folder, job.folder)


def _held_rows(parts: list[Part]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    for batch in (batch for part in parts for batch in read_part(part)):
        held.append(batch)
        if sum(it.estimated_size() + 16 * it.height for it in held) >= _HELD_BYTES:
            yield pl.concat(held, rechunk=True)
            held = []
    if held:
        yield pl.concat(held, rechunk=True)


def _append(rows: pl.DataFrame, file: Path) -> None:
    """A bucket is a row of Arrow streams, so no file stays open however many buckets there are."""
    table = rows.cast({pl.Categorical: pl.String}).to_arrow()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with file.open("ab") as sink, pa.ipc.new_stream(sink, table.schema, options=options) as stream:
        stream.write_table(table)


def read_bucket(path: str) -> Iterator[pl.DataFrame]:
    options = pa.ipc.IpcReadOptions(use_threads=False)
    with storage.open_file(path) as file:
        content = pa.BufferReader(file.read_buffer())
    while content.tell() < content.size():
        rows = pl.DataFrame(pa.ipc.open_stream(content, options=options).read_all())
        yield rows.with_columns(pl.col("^topic$").cast(pl.Categorical))
