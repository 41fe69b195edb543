"""Works out every table of a run, each after the things that it reads."""

from typing import Any

import polars as pl

from tagscore.results.catalog import TABLES
from tagscore.results.runs import RUNS
from tagscore.results.table import Derivation, Readable, Rows, Table
from tagscore.runtime.log import log
from tagscore.runtime.run import Run
from tagscore.states.merge.run import Sums
from tagscore.states.state import CustomState, State

_ROWS_AT_A_TIME = 20_000  # Polars holds several such chunks of a wide table at once


def derive_tables(run: Run, sums: Sums, *given: object) -> dict[str, pl.LazyFrame]:
    """Every table by name. A derivation asks for any of the arguments by its class."""
    log.info("Deriving the numbers")
    deriver = _Deriver(run, sums, given)
    with pl.Config(streaming_chunk_size=_ROWS_AT_A_TIME):
        tables = {name: deriver.get(table) for name, table in TABLES.items() if table is not RUNS}
    return tables | {RUNS.name: deriver.get(RUNS)}  # last, since it says when they were ready


def derive_one(derivation: Derivation, run: Run, sums: Sums, *given: object) -> Any:
    """With only the work that it needs."""
    return _Deriver(run, sums, given).get(derivation)


class _Deriver:
    def __init__(self, run: Run, sums: Sums, given: tuple[object, ...]) -> None:
        self._run = run
        self._sums = sums
        self._given = {type(value): value for value in (run, sums, sums.totals, *given)}
        self._derived: dict[Derivation, Any] = {}

    def get(self, wanted: Readable) -> Any:
        if isinstance(wanted, State):
            return self._sums.rows(wanted)
        if isinstance(wanted, CustomState):
            return self._sums.by_source(wanted)
        if not isinstance(wanted, Derivation):
            return self._given[wanted]
        if wanted not in self._derived:
            self._derived[wanted] = self._derive(wanted)
        return self._derived[wanted]

    def _derive(self, derivation: Derivation) -> Any:
        states = [read for read in derivation.reads if isinstance(read, State)]
        result = None
        if all(self._sums.by_source(state) for state in states):
            result = derivation.derive(*(self.get(read) for read in derivation.reads))
        if isinstance(derivation, Table):
            return self._complete(derivation, result)
        return result

    def _complete(self, table: Table, rows: Rows | None) -> pl.LazyFrame:
        """A table without rows is published too, so that dashboards always find it."""
        if rows is None:
            return pl.LazyFrame(schema=table.schema)
        run = self._run
        identity = {"run_id": pl.lit(run.id), "name": pl.lit(run.name), "as_of": pl.lit(run.as_of)}
        return table.conform_new(rows.lazy().with_columns(**identity))
