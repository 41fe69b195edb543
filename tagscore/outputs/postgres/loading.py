"""Loads the runs that the database lacks, and removes those that have expired."""

import os
from contextlib import closing, suppress

import polars as pl

from tagscore.configs.model import Config
from tagscore.outputs.postgres import schema
from tagscore.outputs.postgres.session import Session
from tagscore.outputs.retention import Expiry
from tagscore.outputs.store import LONG_TEXT_ROWS, StoredRun, published_runs
from tagscore.results.catalog import TABLES
from tagscore.results.history import READING_ERRORS
from tagscore.runtime.log import log
from tagscore.runtime.postgres import Connection, RefusedError, SilentError, quote_name, url_from

URL = "TAGSCORE_POSTGRES_URL"
_BATCH_ROWS = 100_000


def check_postgres(config: Config) -> None:
    if config.postgres:
        url_from(URL, "postgres")


def find_loaded(config: Config) -> set[str] | None:
    """The ids of the runs that the database is known to have. None if nothing depends on them."""
    if config.postgres is None or config.keep_days is None:
        return None
    sql = f"select run_id from {quote_name(config.postgres.namespace)}.runs"
    with suppress(RefusedError, SilentError), closing(Connection(os.environ[URL])) as connection:
        return {run_id for (run_id,) in connection.ask(sql)}
    return set()


def load_postgres(config: Config, published: StoredRun, expiry: Expiry | None) -> str | None:
    """Returns what went wrong, if anything. An earlier run that does not load is only a warning."""
    assert config.postgres
    log.info("Loading PostgreSQL")
    try:
        with closing(Session(os.environ[URL], config.postgres.namespace)) as session:
            faults = _catch_up(session, config.output, expiry)
    except (RefusedError, SilentError) as error:
        faults = {published.id: str(error)}
    for run_id, fault in faults.items():
        if run_id != published.id:
            remedy = "If that lasts, run its date again and remove its folder."
            log.warning("PostgreSQL still lacks the run %s: %s %s", run_id, fault, remedy)
    if published.id not in faults:
        return None
    return (
        f"The run {published.id} is published, but PostgreSQL did not take it: "
        f"{faults[published.id]}\nThe next run loads whatever the database lacks."
    )


def _catch_up(session: Session, output: str, expiry: Expiry | None) -> dict[str, str]:
    """Returns why each run that is still missing did not load, by its id."""
    with session.transaction():
        schema.prepare(session)
        loaded = {run_id for (run_id,) in session.ask("select run_id from runs")}
    runs, faults = published_runs(output), {}
    for run in runs:
        if run.id not in loaded and (fault := _try_to_load(session, run)):
            faults[run.id] = fault
    if expiry:
        try:
            _remove_expired(session, expiry, in_output={run.id for run in runs})
        except (RefusedError, SilentError) as error:
            log.warning("PostgreSQL still has old runs, so the next run tries again: %s", error)
    return faults


def _try_to_load(session: Session, run: StoredRun) -> str | None:
    try:
        with session.transaction():
            _load(session, run)
    except (RefusedError, *READING_ERRORS) as error:
        session.roll_back()
        if "index row" in str(error):
            return "it has a topic, slice value or name too long to index, at over 2,000 bytes."
        return str(error)
    return None


def _load(session: Session, run: StoredRun) -> None:
    if session.ask("select 1 from runs where run_id = $1", run.id):
        return  # another loader was quicker
    for name, table in TABLES.items():
        rows = run.scan(name).with_columns(pl.col(pl.String).str.replace_all("\x00", "\ufffd"))
        if users := table.users_columns(rows):
            rows = rows.rename(schema.add_users_columns(session, name, users))
        for batch in rows.collect_batches(chunk_size=LONG_TEXT_ROWS if users else _BATCH_ROWS):
            session.append(session.namespace, name, batch)
    if not run.is_whole:  # it expired meanwhile, and some of its tables may have read as empty
        session.roll_back()


def _remove_expired(session: Session, expiry: Expiry, in_output: set[str]) -> None:
    """By the database's own list, so that this catches up too. Other tables follow `runs`."""
    with session.transaction():
        rows = session.ask("select run_id from runs where name = $1", expiry.name)
    for run_id in expiry.expired(run_id for (run_id,) in rows):
        if run_id not in in_output:
            with session.transaction():
                session.run("delete from runs where run_id = $1", run_id)
