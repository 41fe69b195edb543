"""What a published table is. docs/extending.md shows how to add one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from tagscore.results.columns import NUMBER, RUN, WHOLE, Columns
from tagscore.states.state import AnyState

Rows = pl.DataFrame | pl.LazyFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class Derivation:
    """Something that is worked out once per run.

    `derive` gets one argument for each thing that it `reads`:

    - for a `State`, its sums. If that state is off in the run, `derive` is not called, and
      the result is None;
    - for a `CustomState`, what its merge gave, by source. If it is off, that dict is empty;
    - for a `Table`, its rows, and for another `Derivation`, its result;
    - for one of the classes `Run`, `Config`, `Inputs`, `CountedShards`, `Sums`, `Totals`,
      `Examples`, `History` and `LastSearch`, the run's instance of it.
    """

    reads: tuple["Readable", ...]
    derive: Callable[..., Any]


Readable = AnyState | Derivation | type


def derived_from(*reads: Readable) -> Callable[[Callable[..., Any]], Derivation]:
    """Makes a function a derivation that is not published."""
    return lambda derive: Derivation(reads=reads, derive=derive)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table(Derivation):
    """A derivation that is published, and so a contract: columns are only ever added, at the end.

    `derive` returns rows with the key and the values, or None if there are no rows.
    """

    name: str
    key: Columns  # what tells its rows apart within a run
    values: Columns
    nullable_keys: tuple[str, ...] = ()
    open_ended: bool = False  # whether columns of the user's follow the declared ones

    @property
    def columns(self) -> Columns:
        return RUN | self.key | self.values

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: kind for name, (kind, _) in self.columns.items()})

    def users_columns(self, rows: pl.LazyFrame) -> list[str]:
        if not self.open_ended:
            return []
        return [name for name in rows.collect_schema() if name not in self.columns]

    def conform_new(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Rows that are to be published. Each declared column must be there, and lose nothing."""
        found = rows.collect_schema()
        for name, kind in self.schema.items():
            if name not in found:
                raise LookupError(f'The rows for {self.name} lack "{name}". They have {[*found]}.')
            if not _fits(found[name], kind):
                raise TypeError(f"{self.name}.{name} is declared as {kind}, not {found[name]}.")
        return self._select(rows)

    def conform_stored(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Rows of a published run. A column that was added since then is null."""
        found = rows.collect_schema()
        absent = {name: pl.lit(None) for name in self.columns if name not in found}
        return self._select(rows.with_columns(**absent))

    def _select(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        declared = [pl.col(name).cast(kind) for name, kind in self.schema.items()]
        return rows.select(*declared, pl.selectors.by_name(self.users_columns(rows)))


def _fits(found: pl.DataType, declared: pl.DataType) -> bool:
    if declared == WHOLE and found.is_integer():
        return True
    if declared == NUMBER and found.is_numeric():
        return True
    return found in (declared, pl.Null())
