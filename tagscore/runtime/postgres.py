"""A connection that gives up on a silent server, and whose errors never show the password."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.util import find_spec
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import unquote

import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError

T = TypeVar("T")

ANSWER_SECONDS = 60  # for each statement
# The starts of SQLSTATEs: not supported, bad data, read-only, no such schema, syntax or rights.
_FAULTS_OF_A_STATEMENT = ("0A", "22", "25", "3F", "42")


class RefusedError(Exception):
    """PostgreSQL said no to something, or the connection broke."""

    def __init__(self, message: str, sqlstate: str | None = None) -> None:
        super().__init__(message)
        self.blames_the_statement = (sqlstate or "").startswith(_FAULTS_OF_A_STATEMENT)


class SilentError(Exception):
    """PostgreSQL did not answer in time, and the connection is of no more use."""


def url_from(variable: str, key: str) -> str:
    """The URL in that variable of the environment, for that key of the config."""
    if not find_spec("adbc_driver_postgresql"):
        raise InputError(f"{key}: its driver is not installed. Add the extra `postgres`.")
    url = os.environ.get(variable, "")
    if not re.match(r"postgres(ql)?://", url):
        raise InputError(f"{key}: set {variable} to a URL like postgresql://user@host/database")
    return url


class Connection:
    """A transaction starts with the first statement, and is rolled back unless it is committed."""

    def __init__(self, url: str) -> None:
        from adbc_driver_postgresql import dbapi

        self._url, self._errors = url, (dbapi.Error, pa.ArrowException, OSError)
        in_utf8 = f"{url}{'&' if '?' in url else '?'}client_encoding=UTF8"  # the driver sends that
        os.environ.setdefault("PGCONNECT_TIMEOUT", "20")
        self._connection = self._in_time(lambda: dbapi.connect(in_utf8))
        self._cursor = self._connection.cursor()

    def close(self) -> None:
        """A connection that still waits for an answer cannot be closed."""
        if self._answer.done():
            self._in_time(self._cursor.close)
            self._in_time(self._connection.close)

    def commit(self) -> None:
        self._in_time(self._connection.commit)

    def roll_back(self) -> None:
        self._in_time(self._connection.rollback)

    def run(self, sql: str, *values: str) -> None:
        self._in_time(lambda: self._cursor.execute(sql, values or None))

    def ask(self, sql: str, *values: str) -> list[Any]:
        self.run(sql, *values)
        return list(self._in_time(self._cursor.fetchall))

    def columns_of(self, sql: str) -> pa.Schema:
        """Without running the query."""
        return self._in_time(lambda: self._cursor.adbc_execute_schema(sql))

    def stream(self, sql: str, seconds: int) -> Iterator[pa.RecordBatch]:
        """A query's result, of which each batch may take that long."""
        reader = self._in_time(lambda: self._cursor.execute(sql).fetch_record_batch(), seconds)
        while (batch := self._in_time(lambda: next(reader, None), seconds)) is not None:
            yield batch

    def append(self, namespace: str, table: str, rows: pl.DataFrame) -> None:
        ingest = self._cursor.adbc_ingest
        self._in_time(lambda: ingest(table, rows.to_arrow(), "append", db_schema_name=namespace))

    def _in_time(self, call: Callable[[], T], seconds: int | None = None) -> T:
        """The driver has no timeout, and hears no signal. So it waits in a thread of its own."""
        seconds = seconds or ANSWER_SECONDS
        answer: Future[T] = Future()
        self._answer: Future[Any] = answer

        def wait_for_it(_: Connection) -> None:
            """It holds on to the connection, which would crash if it were freed while in use."""
            try:
                answer.set_result(call())
            except Exception as error:
                answer.set_exception(error)

        Thread(target=wait_for_it, args=[self], daemon=True).start()
        try:
            return answer.result(seconds)
        except TimeoutError:
            raise SilentError(f"it did not answer for {seconds} seconds.") from None
        except self._errors as error:
            message = _redacted(str(error), self._url)
            raise RefusedError(message, getattr(error, "sqlstate", None)) from None


def _redacted(message: str, url: str) -> str:
    """The driver quotes parts of a URL that it cannot parse, so every piece of a password goes."""
    secrets = re.findall(r"(?s)^\w+://[^:]*:(.*)@", url) + re.findall(r"password=(.*)", url)
    pieces = {url}
    for secret in secrets:
        pieces |= {secret, unquote(secret), *re.split(r"[@/:?&=,]", secret)}
    for piece in sorted(pieces - {""}, key=len, reverse=True):
        message = message.replace(piece, "***")
    return " ".join(message.split())


def quote_name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
