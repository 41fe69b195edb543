"""One pass that deals a group's rows into scratch buckets by a hash of the id."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa

from tagscore.inputs.rows import SourceFile, read_rows
from tagscore.runtime import storage
from tagscore.runtime.jobs import Job
from tagscore.runtime.workspace import Workspace
from tagscore.shards.groups import FileGroup

SCRATCH_PER_ROW = 24  # bytes, beside the id
_HELD_BYTES = 28_000_000
_JOB_ROWS = 100_000_000
_SEED = 7  # another hash than the proof's


class RegroupJob(Job):
    files: list[SourceFile]
    buckets: int
    wanted: set[int]
    folder: str


def plan_regrouping(
    workspace: Workspace, group: FileGroup, buckets: int, wanted: set[int]
) -> dict[str, list[RegroupJob]]:
    """The jobs for each source. Each will write the file FOLDER/BUCKET for every wanted bucket."""
    jobs = {}
    for source, files in group.files.items():
        count = max(workspace.budget.workers, sum(file.rows for file in files) // _JOB_ROWS)
        jobs[source] = [
            RegroupJob(
                files=files[n::count],
                buckets=buckets,
                wanted=wanted,
                folder=workspace.new_shared_path(),
            )
            for n in range(min(count, len(files)))
        ]
    return jobs


def regroup_rows(path: str) -> None:
    """Run the job at that path."""
    with RegroupJob.open(path) as (job, scratch):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for bucket in job.wanted:
            (folder / str(bucket)).touch()
        for rows in _held_rows(job.files):
            numbers = (rows["article_id"].hash(_SEED) % job.buckets).cast(pl.UInt32)
            for (bucket,), share in rows.group_by(numbers.alias("bucket")):
                if bucket in job.wanted:
                    _append(share, folder / str(bucket))
        storage.remove(job.folder)  # a cluster may run a task twice
        storage.move_folder(folder, job.folder)


def _held_rows(files: list[SourceFile]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    for batch in (batch for file in files for batch in read_rows(file)):
        held.append(batch)
        if sum(kept.estimated_size() + 16 * kept.height for kept in held) >= _HELD_BYTES:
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
