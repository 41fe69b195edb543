"""A Parquet file as its table's log has it: with today's columns, and without deleted rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from tagscore.inputs.discover.files import File, TableColumns, unpack_rows

_FIELD_ID = b"PARQUET:field_id"
_DROPPED = "(dropped) "  # goes before a name that the table no longer has for that field


class LoggedParquet:
    """An open Parquet file. One that is in no table is read as it is."""

    def __init__(self, parquet: Any, file: File) -> None:
        self._parquet = parquet
        self._is_deleted = unpack_rows(file.deleted)  # of the rows that are yet to come
        stored = parquet.schema_arrow
        fields = [_renamed(each, file.table) for each in stored] if file.table else list(stored)
        self.is_renamed = fields != list(stored)
        self._stored_names = {new.name: old.name for new, old in zip(fields, stored, strict=True)}
        fields += [
            pa.field(name, pa.null()) for name in _absent_columns(file, list(self._stored_names))
        ]
        self.schema = pa.schema(each for each in fields if not each.name.startswith(_DROPPED))

    def stored(self, columns: list[str]) -> list[str]:
        """What the file itself calls those of these columns that it has."""
        return [self._stored_names[name] for name in columns if name in self._stored_names]

    def read(self, rows: int, columns: list[str]) -> Iterator[pa.RecordBatch]:
        """In batches of at most that many rows, the deleted ones too."""
        for batch in self._parquet.iter_batches(
            rows, columns=self.stored(columns), use_threads=False
        ):
            yield pa.record_batch({name: self._column(batch, name) for name in columns})

    def without_deleted(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Give it every batch in turn. Arrow cannot filter all types, so they are frames."""
        is_deleted, self._is_deleted = np.split(self._is_deleted, [rows.height])
        if not is_deleted.any():
            return rows
        return rows.filter(~np.pad(is_deleted, (0, rows.height - len(is_deleted))))

    def _column(self, batch: pa.RecordBatch, name: str) -> pa.Array:
        if name not in self._stored_names:
            return pa.nulls(len(batch))
        values = batch[self._stored_names[name]]
        kind = self.schema.field(name).type
        return values if values.type == kind else values.view(kind)


def _absent_columns(file: File, columns: list[str]) -> list[str]:
    """Those that its table has gained since it was written with these. They are null."""
    present = {name.casefold() for name in [*columns, *file.partition]}
    names = file.table.names if file.table else []
    return [name for name in names if name.casefold() not in present]


def _renamed(field: pa.Field, table: TableColumns, parent: int = 0, name: str = "") -> pa.Field:
    """With the names that its ids have now, at any depth. `name` is Iceberg's for a list's item."""
    stored = (field.metadata or {}).get(_FIELD_ID)
    number = int(stored) if stored else table.ids_by_name.get(f"{parent}.{name or field.name}")
    if number is None or not table.names_by_id:
        return field
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(_renamed(each, table, number) for each in kind)
    elif pa.types.is_list(kind):
        kind = pa.list_(_renamed(kind.value_field, table, number, "element"))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_renamed(kind.value_field, table, number, "element"))
    return field.with_type(kind).with_name(table.names_by_id.get(number, _DROPPED + field.name))
