"""Streams the results of `sql` inputs from PostgreSQL into scratch space."""

import re
from contextlib import ExitStack, closing
from datetime import date

import pyarrow as pa

from tagscore.configs.errors import InputError, NotReadyError, RunError
from tagscore.configs.inputs import Origin
from tagscore.configs.model import Config
from tagscore.inputs.discover.files import File
from tagscore.inputs.discover.query_files import write_files
from tagscore.inputs.formats.reading import SAMPLE_ROWS
from tagscore.runtime.log import log
from tagscore.runtime.postgres import Connection, RefusedError, SilentError, quote_name, url_from
from tagscore.runtime.workspace import Workspace

Outcomes = dict[str, list[File] | InputError]  # each query's files or its fault, by its key

SILENCE_SECONDS = 600  # before a query's first rows, and between any two batches
_LAST_SEMICOLON = re.compile(r""";[\s;]*(--[^\n'"]*+\s*+)*$""")  # with the comments after it
_READ_AS_THEY_ARE = {"bool", "int2", "int4", "int8", "float4", "float8", "text", "varchar", "uuid"}


def run_queries(workspace: Workspace, config: Config, as_of: date) -> Outcomes:
    """Those of one database share a snapshot."""
    queries = {key: origin for key, origin in config.origins.items() if origin.sql}
    results: Outcomes = {}
    snapshots: dict[str, Connection] = {}
    with ExitStack() as stack:
        for key, origin in queries.items():
            log.info("Querying %s", key)
            try:
                url = url_from(str(origin.url_env), key)
                if url not in snapshots:
                    snapshots[url] = stack.enter_context(closing(Connection(url)))
                    _start_snapshot(snapshots[url])
                results[key] = _export(snapshots[url], key, origin, as_of, workspace)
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


def _export(
    snapshot: Connection, key: str, origin: Origin, as_of: date, workspace: Workspace
) -> list[File]:
    place = f"{key}.sql"
    try:
        sql = _in_readable_types(snapshot, place, str(origin.sql))
        if workspace.only_samples:
            sql += f" limit {SAMPLE_ROWS}"
        files = write_files(workspace, place, origin, snapshot.stream(sql, SILENCE_SECONDS), as_of)
    except RefusedError as error:
        if not error.blames_the_statement:
            raise
        raise InputError(f"{place}: PostgreSQL refuses it: {error}") from None
    if not files:
        raise NotReadyError(f"{place}: the query gives no rows.")
    return files


def _in_readable_types(snapshot: Connection, place: str, sql: str) -> str:
    sql = _LAST_SEMICOLON.sub("", sql) + "\n"  # which ends a comment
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
