"""Runs the queries in this folder within a memory limit, and says which one failed."""

import errno
import glob
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from tagscore.configs.errors import RunError

Connection = duckdb.DuckDBPyConnection

_PRINTABLE = {"hugeint": "::bigint", "decimal": "::double", "interval": "::varchar"}
_PRINTED_ROWS = 10_000  # in a batch
_of_thread = threading.local()


@cache
def query_text(name: str) -> str:
    """A query is named by its path without ".sql", from this folder unless that is absolute."""
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")


def literal_paths(paths: Iterable[Path | str]) -> list[str]:
    """Paths in a form that DuckDB will not take for patterns."""
    return [glob.escape(str(path)) for path in paths]


@dataclass(frozen=True)
class Stream:
    """A table that DuckDB pulls batch by batch, so that it is never in memory as a whole."""

    schema: pa.Schema
    batches: Callable[[], Iterator[pa.RecordBatch]]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches()).__arrow_c_stream__()


class Database:
    """One in-memory DuckDB, for one thread. Queries are named by path, like "states/ranks".

    Each query takes those of the given values that it names as $parameters.
    """

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._connecting = threading.Lock()
        self._connected: Connection | None = None

    @property
    def _connection(self) -> Connection:
        """Made on first use, since that takes a while and many a shard needs no query."""
        with self._connecting:
            if self._connected is None:
                self._connected = self._connect()
                self._connected.execute("set enable_progress_bar = false")
            return self._connected

    def close(self) -> None:
        if self._connected is not None:
            self._connected.close()

    def another(self) -> AbstractContextManager["Database"]:
        """One for another thread, with tables of its own. The memory limit holds for both."""
        return closing(Database(self._connection.cursor))

    @contextmanager
    def using(self, **tables: pl.DataFrame | Sequence[Path | str] | Stream) -> Iterator[None]:
        """Let queries read these frames, Parquet files and streams, within the block only."""
        for name, table in tables.items():
            if isinstance(table, pl.DataFrame):
                rows = table.to_arrow(compat_level=pl.CompatLevel.newest())
            elif isinstance(table, Stream):
                rows = table
            else:
                rows = self._connection.read_parquet(literal_paths(table), hive_partitioning=False)
            self._connection.register(name, rows)
        yield
        for name in tables:  # not after an error, which may have left a result half read
            self._connection.unregister(name)

    def add_runs(self, table: str, files: list[str], schema: pl.Schema, open_ended: bool) -> None:
        """Files of any age as one table. Columns are matched by name, and absent ones are null."""
        empty = self._connection.from_arrow(pl.DataFrame(schema=schema).to_arrow())
        if not files:
            empty.create_view(table)
            return
        self._connection.execute(f"set variable {table}_files = $1", [literal_paths(files)])
        columns = ", ".join(
            f"'{name}': {{name: '{name}', type: '{kind}', default_value: null}}"
            for name, kind in zip(empty.columns, empty.types, strict=True)
        )
        matching = "union_by_name = true" if open_ended else f"schema = map {{{columns}}}"
        source = (
            f"read_parquet(getvariable('{table}_files'), hive_partitioning = false, {matching})"
        )
        self.add_view(table, f"from {source}")

    def add_view(self, name: str, sql: str) -> None:
        self._connection.execute(f"create view {name} as\n{sql}")

    def add_store(self, url: str) -> None:
        """Let queries read the files of that URL's store, through Arrow."""
        from tagscore.sql.store_files import file_system_for  # fsspec is slow to load

        self._connection.register_filesystem(file_system_for(url))

    def ask(self, sql: str) -> Iterator[pl.DataFrame]:
        """A user's own query, with distinct column names and types that print as they should."""
        if (result := self._connection.sql(sql)) is None:
            raise duckdb.InvalidInputException("It returns no rows.")
        names: list[str] = []
        for name in result.columns:
            while name in names:
                name += "_"
            names.append(name)
        casts = [_PRINTABLE.get(kind.id, "") for kind in result.types]
        if any(casts):
            columns = (f"#{place}{cast}" for place, cast in enumerate(casts, 1))
            result = result.project(", ".join(columns))
        for batch in _batches(result, _PRINTED_ROWS):
            yield pl.DataFrame(batch.rename_columns(names))

    def write(self, name: str, file: Path, **values: Any) -> None:
        """Stream a query's result into a Parquet file."""
        copy = f"copy ({query_text(name)}) to $file (format parquet, preserve_order true)"
        with _explained(name):
            self._connection.execute(*self._bind(copy, values | {"file": str(file)}))

    def read(self, name: str, **values: Any) -> pl.DataFrame:
        """A query's result, which must be small."""
        with _explained(name):
            result: pl.DataFrame = self._relation(query_text(name), values).pl()
        return result

    def stream(self, name: str, rows: int, **values: Any) -> Iterator[pl.DataFrame]:
        """A query's result in batches, the first one empty. Nothing else can run meanwhile."""
        with _explained(name):
            yield from map(pl.DataFrame, _batches(self._relation(query_text(name), values), rows))

    def _relation(self, text: str, values: dict[str, Any]) -> duckdb.DuckDBPyRelation:
        statement, bound = self._bind(text, values)
        return self._connection.sql(statement, params=bound)

    def _bind(self, text: str, values: dict[str, Any]) -> tuple[duckdb.Statement, dict[str, Any]]:
        [statement] = self._connection.extract_statements(text)
        return statement, {key: values[key] for key in statement.named_parameters}


def _batches(result: duckdb.DuckDBPyRelation, rows: int) -> Iterator[Any]:
    """Arrow batches. The first is empty, so that a result without rows still has columns."""
    reader = result.to_arrow_reader(rows)
    return chain([pa.Table.from_batches([], reader.schema)], reader)


@contextmanager
def connect(memory: int, threads: int, scratch: Path) -> Iterator[Database]:
    """A database that spills into `scratch` beyond `memory` bytes."""
    with (
        tempfile.TemporaryDirectory(dir=scratch) as spill,
        closing(_new_database(memory, threads, spill)) as database,
    ):
        yield database


def connect_for_reading(memory: int) -> AbstractContextManager[Database]:
    """One that cannot spill. A thread keeps it, as starting one takes longer than a small file."""
    if getattr(_of_thread, "memory", None) != memory:
        _of_thread.memory, _of_thread.database = memory, _new_database(memory, 1, spill="")
    database: Database = _of_thread.database
    return database.another()


def _new_database(memory: int, threads: int, spill: str) -> Database:
    settings: dict[str, Any] = {
        "memory_limit": f"{memory}B",
        "threads": threads,
        "temp_directory": spill,
        "preserve_insertion_order": False,
        "enable_external_file_cache": False,
        "autoinstall_known_extensions": False,
    }
    return Database(lambda: duckdb.connect(config=settings))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Name the query in any error, and turn those of memory and disk into our own kinds."""
    try:
        yield
    except (duckdb.OutOfMemoryException, OSError) as error:
        if "Out of Memory" not in str(error):  # Arrow's reader turns any fault into an OSError
            raise
        raise RunError(
            f"The query {name} ran out of memory or scratch space: {str(error).splitlines()[0]} "
            "Raise `memory`, or free some disk under the output."
        ) from error
    except duckdb.IOException as error:
        code = errno.ENOSPC if "No space left" in str(error) else errno.EIO
        raise OSError(code, f"{error} (in the query {name})") from error
    except duckdb.Error as error:
        if "failed: IOError" in str(error):  # in reading a `Stream`
            raise OSError(
                errno.EIO, f"{str(error).splitlines()[0]} (in the query {name})"
            ) from error
        error.add_note(f"in the query {name}")
        raise
