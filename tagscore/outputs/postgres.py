"""Copies published runs into PostgreSQL. The Parquet files are the record; this only catches up."""

import os
import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config
from tagscore.outputs.store import LONG_TEXT_ROWS, StoredRun, published_runs
from tagscore.results.catalog import TABLES
from tagscore.results.columns import DATE, FLAG, MOMENT, NUMBER, TEXT, WHOLE, Columns
from tagscore.results.table import Table
from tagscore.results.views import VIEWS
from tagscore.runtime.cache import digest
from tagscore.runtime.log import log

URL = "TAGSCORE_POSTGRES_URL"
_TYPES = {
    TEXT: "text",
    WHOLE: "bigint",
    NUMBER: "double precision",
    FLAG: "boolean",
    DATE: "date",
    MOMENT: "timestamptz",
}
_BATCH_ROWS = 100_000


def check_postgres(config: Config) -> None:
    if config.postgres and not find_spec("adbc_driver_postgresql"):
        raise InputError("postgres: its driver is not installed. Add the extra `postgres`.")
    if config.postgres and not re.match(r"postgres(ql)?://", os.environ.get(URL, "")):
        raise InputError(f"postgres: set {URL} to a URL like postgresql://user@host/database")


def load_postgres(config: Config) -> str | None:
    """Load every run that the database lacks. Returns what went wrong, if anything."""
    from adbc_driver_postgresql import dbapi

    assert config.postgres
    log.info("Loading PostgreSQL")
    url, namespace = os.environ[URL], config.postgres.namespace
    os.environ.setdefault("PGCONNECT_TIMEOUT", "20")
    try:
        with dbapi.connect(url) as connection, connection.cursor() as cursor:
            _begin(cursor, namespace)
            _prepare(cursor, namespace)
            loaded = {run_id for (run_id,) in _rows(cursor, "select run_id from runs")}
            connection.commit()
            for run in published_runs(config.output):
                if run.id not in loaded:
                    _begin(cursor, namespace)
                    _load(cursor, namespace, run)
                    connection.commit()
    except dbapi.Error as error:
        return (
            f"The run is published, but PostgreSQL did not take it: {_redacted(str(error), url)}\n"
            "The next run loads whatever the database lacks."
        )
    return None


def _redacted(message: str, url: str) -> str:
    """The driver quotes parts of a URL that it cannot parse, so every piece of a password goes."""
    secrets = re.findall(r"(?s)^\w+://[^:]*:(.*)@", url) + re.findall(r"password=(.*)", url)
    pieces = {url}
    for secret in secrets:
        pieces |= {secret, unquote(secret), *re.split(r"[@/:?&=,]", secret)}
    for piece in sorted(pieces - {""}, key=len, reverse=True):
        message = message.replace(piece, "***")
    return " ".join(message.split())


def _rows(cursor: Any, sql: str, *values: str) -> list[Any]:
    cursor.execute(sql, values or None)
    return list(cursor.fetchall())


def _name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _begin(cursor: Any, namespace: str) -> None:
    """Loaders take turns. A change that readers hold up gives up, lest others queue behind it."""
    _rows(cursor, "select pg_advisory_xact_lock(hashtext($1))::text", f"tagscore.{namespace}")
    cursor.execute(f"set local search_path = {_name(namespace)}")
    cursor.execute("set local lock_timeout = '2s'")


def _prepare(cursor: Any, namespace: str) -> None:
    """On a usual night this changes nothing, and so takes no lock that a reader would notice."""
    if not _rows(cursor, "select 1 from pg_namespace where nspname = $1", namespace):
        cursor.execute(f"create schema {_name(namespace)}")
    for table in TABLES.values():
        if _rows(cursor, "select to_regclass($1) is null", table.name) == [(True,)]:
            _create_table(cursor, table)
        else:
            _add_columns(cursor, table.name, table.columns)
    for name in VIEWS:
        _prepare_view(cursor, name)


def _create_table(cursor: Any, table: Table) -> None:
    name = table.name
    cursor.execute(f"create table {name} ()")
    _add_columns(cursor, name, table.columns)
    key = ", ".join(
        f"coalesce({_name(column)}, '')" if column in table.nullable_keys else _name(column)
        for column in ["run_id", *table.key]
    )
    if table.nullable_keys:
        cursor.execute(f"create unique index {name}_key on {name} ({key})")
    else:
        cursor.execute(f"alter table {name} add primary key ({key})")
    filtered_by = [column for column in ("name", "metric", "topic") if column in table.columns]
    cursor.execute(f"create index on {name} ({', '.join(filtered_by)}, as_of)")
    if name != "runs":
        cursor.execute(
            f"alter table {name} add foreign key (run_id) references runs on delete cascade"
        )


def _prepare_view(cursor: Any, name: str) -> None:
    """Its comment ends with a digest of its text, which shows whether it is up to date."""
    sql = VIEWS[name]
    comment = f"{sql.splitlines()[0].removeprefix('-- ')} [{digest(sql)[:8]}]"
    [(present,)] = _rows(cursor, "select obj_description(to_regclass($1), 'pg_class')", name)
    if present != comment:
        _replace_view(cursor, name)
        cursor.execute(f"comment on view {name} is {_text(comment)}")


def _replace_view(cursor: Any, name: str) -> None:
    cursor.execute(f"create or replace view {name} as\n{VIEWS[name]}")


def _add_columns(cursor: Any, table: str, columns: Columns) -> list[str]:
    """Returns those that the table lacked."""
    sql = "select attname::text from pg_attribute where attrelid = to_regclass($1)"
    present = {name for (name,) in _rows(cursor, sql, table)}
    added = [name for name in columns if name not in present]
    for name in added:
        kind, comment = columns[name]
        cursor.execute(f"alter table {table} add column {_name(name)} {_TYPES[kind]}")
        cursor.execute(f"comment on column {table}.{_name(name)} is {_text(comment)}")
    return added


def _load(cursor: Any, namespace: str, run: StoredRun) -> None:
    if _rows(cursor, "select 1 from runs where run_id = $1", run.id):
        return  # another loader was quicker
    for name, table in TABLES.items():
        rows = run.scan(name).with_columns(pl.col(pl.String).str.replace_all("\x00", "\ufffd"))
        users = table.users_columns(rows)
        if users and _add_columns(cursor, name, dict.fromkeys(users, (TEXT, "From `articles`."))):
            # A view keeps the columns that it was made with.
            _replace_view(cursor, f"latest_{name}")
        for batch in rows.collect_batches(chunk_size=LONG_TEXT_ROWS if users else _BATCH_ROWS):
            cursor.adbc_ingest(name, batch.to_arrow(), "append", db_schema_name=namespace)
