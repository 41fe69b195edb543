"""A connection that gives up on a silent server, and whose errors never show the password."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import unquote

import polars as pl

T = TypeVar("T")

ANSWER_SECONDS = 60  # for each statement


class RefusedError(Exception):
    """PostgreSQL said no to something, or the connection broke."""


class SilentError(Exception):
    """PostgreSQL did not answer in time, and the session is of no more use."""


class Session:
    """In one schema."""

    def __init__(self, url: str, namespace: str) -> None:
        from adbc_driver_postgresql import dbapi

        self.namespace, self._url, self._error = namespace, url, dbapi.Error
        in_utf8 = f"{url}{'&' if '?' in url else '?'}client_encoding=UTF8"  # the driver sends that
        os.environ.setdefault("PGCONNECT_TIMEOUT", "20")
        self._connection = self._in_time(lambda: dbapi.connect(in_utf8))
        self._cursor = self._connection.cursor()

    def close(self) -> None:
        """A connection that still waits for an answer cannot be closed."""
        if self._answer.done():
            self._in_time(self._cursor.close)
            self._in_time(self._connection.close)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Loaders take turns. A change that readers hold up gives up, lest others queue up."""
        self.ask("select pg_advisory_xact_lock(hashtext($1))::text", f"tagscore.{self.namespace}")
        self.run(f"set local search_path = {quote_name(self.namespace)}")
        self.run("set local lock_timeout = '2s'")
        yield
        self._in_time(self._connection.commit)

    def roll_back(self) -> None:
        self._in_time(self._connection.rollback)

    def run(self, sql: str, *values: str) -> None:
        self._in_time(lambda: self._cursor.execute(sql, values or None))

    def ask(self, sql: str, *values: str) -> list[Any]:
        self.run(sql, *values)
        return list(self._in_time(self._cursor.fetchall))

    def append(self, table: str, rows: pl.DataFrame) -> None:
        ingest, schema = self._cursor.adbc_ingest, self.namespace
        self._in_time(lambda: ingest(table, rows.to_arrow(), "append", db_schema_name=schema))

    def _in_time(self, call: Callable[[], T]) -> T:
        """The driver has no timeout, and hears no signal. So it waits in a thread of its own."""
        answer: Future[T] = Future()
        self._answer: Future[Any] = answer

        def wait_for_it() -> None:
            try:
                answer.set_result(call())
            except Exception as error:
                answer.set_exception(error)

        Thread(target=wait_for_it, daemon=True).start()
        try:
            return answer.result(ANSWER_SECONDS)
        except TimeoutError:
            raise SilentError(f"it did not answer for {ANSWER_SECONDS} seconds.") from None
        except self._error as error:
            raise RefusedError(_redacted(str(error), self._url)) from None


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
