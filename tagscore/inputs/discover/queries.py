"""Streams the results of `sql` inputs from PostgreSQL into scratch space."""

import hashlib
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow.parquet as pq

from tagscore.configs.errors import InputError, NotReadyError, RunError
from tagscore.configs.inputs import Origin
from tagscore.inputs.discover.files import File, Result
from tagscore.inputs.formats.reading import SAMPLE_ROWS
from tagscore.object_stores import is_remote
from tagscore.runtime import storage
from tagscore.runtime.log import log
from tagscore.runtime.postgres import Connection, RefusedError, SilentError, url_from
from tagscore.runtime.workspace import Workspace

SILENCE_SECONDS = 600  # before a query's first rows, and between any two batches


def run_queries(workspace: Workspace, queries: dict[str, Origin]) -> dict[str, File | InputError]:
    """Each one's result or its fault, by its key. Those of one database share a snapshot."""
    results: dict[str, File | InputError] = {}
    snapshots: dict[str, Connection] = {}
    with ExitStack() as stack:
        for key, origin in queries.items():
            log.info("Querying %s", key)
            try:
                url = url_from(str(origin.url_env), key)
                if url not in snapshots:
                    snapshots[url] = stack.enter_context(closing(Connection(url)))
                    snapshots[url].run("set transaction isolation level repeatable read, read only")
                results[key] = _export(snapshots[url], key, str(origin.sql), workspace)
            except InputError as error:
                results[key] = error
                snapshots.clear()  # the run is over, and the rest are only tried for their faults
            except (RefusedError, SilentError) as error:
                raise RunError(
                    f"{key}.sql: PostgreSQL failed, so nothing is published: {error}"
                ) from None
    return results


def _export(snapshot: Connection, key: str, sql: str, workspace: Workspace) -> File:
    place, sql = f"{key}.sql", sql.strip().rstrip(";") + "\n"  # which ends a comment
    if workspace.only_samples:
        sql = f"select * from ({sql}) as sample limit {SAMPLE_ROWS}"
    file = workspace.scratch / uuid.uuid4().hex
    try:
        rows = _write_rows(snapshot, place, sql, file)
    except RefusedError as error:
        if not error.blames_the_statement:
            raise
        raise InputError(f"{place}: PostgreSQL refuses it: {error}") from None
    if not rows:
        raise NotReadyError(f"{place}: the query gives no rows.")
    with file.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    location = str(file)
    if is_remote(workspace.shared):
        storage.copy_file(str(file), location := workspace.new_shared_path())
    return File(place, {}, result=Result(location, checksum))


def _write_rows(snapshot: Connection, place: str, sql: str, file: Path) -> int:
    """Returns their number."""
    schema = snapshot.columns_of(sql)
    if repeated := [name for name in schema.names if schema.names.count(name) > 1]:
        raise InputError(f'{place}: the query has two columns "{repeated[0]}". Name each apart.')
    rows = 0
    with pq.ParquetWriter(file, schema) as writer:
        for batch in snapshot.stream(sql, SILENCE_SECONDS):
            writer.write_batch(batch, storage.BATCH_ROWS)
            rows += len(batch)
    return rows
