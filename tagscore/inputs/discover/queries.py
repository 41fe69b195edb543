"""Streams the results of `sql` inputs from PostgreSQL into scratch space."""

import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.configs.errors import InputError, NotReadyError, RunError
from tagscore.configs.inputs import Origin
from tagscore.inputs.discover.files import File, Result
from tagscore.inputs.formats.arrow_columns import to_series
from tagscore.inputs.formats.reading import SAMPLE_ROWS
from tagscore.object_stores import is_remote
from tagscore.runtime import storage
from tagscore.runtime.cache import digest
from tagscore.runtime.log import log
from tagscore.runtime.postgres import Connection, RefusedError, SilentError, quote_name, url_from
from tagscore.runtime.workspace import Workspace

SILENCE_SECONDS = 600  # before a query's first rows, and between any two batches
_READ_AS_THEY_ARE = {"bool", "int2", "int4", "int8", "float4", "float8", "text", "varchar", "uuid"}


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
                    _start_snapshot(snapshots[url])
                results[key] = _export(snapshots[url], key, str(origin.sql), workspace)
            except InputError as error:
                results[key] = error
                snapshots.clear()  # the run is over, and the rest are only tried for their faults
            except (RefusedError, SilentError) as error:
                raise RunError(
                    f"{key}.sql: PostgreSQL failed, so nothing is published: {error}"
                ) from None
    return results


def _start_snapshot(connection: Connection) -> None:
    connection.run("set transaction isolation level repeatable read, read only")
    # A server that has this setting ends the query of a run that was killed.
    connection.ask(
        "select set_config(name, '5s', true) from pg_settings where name = $1",
        "client_connection_check_interval",
    )


def _export(snapshot: Connection, key: str, sql: str, workspace: Workspace) -> File:
    place, file = f"{key}.sql", workspace.scratch / uuid.uuid4().hex
    try:
        sql = _in_readable_types(snapshot, place, sql)
        if workspace.only_samples:
            sql += f" limit {SAMPLE_ROWS}"
        checksum = _write_rows(snapshot, sql, file)
    except RefusedError as error:
        if not error.blames_the_statement:
            raise
        raise InputError(f"{place}: PostgreSQL refuses it: {error}") from None
    if checksum is None:
        raise NotReadyError(f"{place}: the query gives no rows.")
    location = str(file)
    if is_remote(workspace.shared):
        storage.copy_file(str(file), location := workspace.new_shared_path())
    return File(place, {}, result=Result(location, checksum))


def _in_readable_types(snapshot: Connection, place: str, sql: str) -> str:
    sql = sql.strip().rstrip(";") + "\n"  # which ends a comment
    columns = snapshot.columns_of(sql)
    if repeated := [name for name in columns.names if columns.names.count(name) > 1]:
        raise InputError(f'{place}: the query has two columns "{repeated[0]}". Name each apart.')
    readable = (f"{_readable(column)} as {quote_name(column.name)}" for column in columns)
    return f"select {', '.join(readable)} from ({sql}) as given"


def _readable(column: pa.Field) -> str:
    """The driver would give many types as their raw bytes, and `infinity` as a far date."""
    name, kind = quote_name(column.name), column.metadata[b"POSTGRESQL:type"].decode()
    if kind.removeprefix("_") in _READ_AS_THEY_ARE:  # arrays too
        return name
    if kind in ("date", "timestamp", "timestamptz"):
        return f"case when isfinite({name}) then {name} end"
    if kind in ("numeric", "money"):
        return f"trim_scale({name}::numeric)::text"
    return f"{name}::text[]" if kind.startswith("_") else f"{name}::text"


def _write_rows(snapshot: Connection, sql: str, file: Path) -> str | None:
    """Returns a checksum that is the same for any order of the rows, or None without rows."""
    schema, rows, sums = snapshot.columns_of(sql), 0, np.zeros(2, np.uint64)
    with pq.ParquetWriter(file, schema) as writer:
        for batch in snapshot.stream(sql, SILENCE_SECONDS):
            writer.write_batch(batch, storage.BATCH_ROWS)
            frame = pl.DataFrame([to_series(name, batch[name]) for name in schema.names])
            sums += np.array([frame.hash_rows(seed).to_numpy().sum() for seed in (1, 2)])
            rows += len(batch)
    return digest(str(schema), rows, sums.tolist()) if rows else None
