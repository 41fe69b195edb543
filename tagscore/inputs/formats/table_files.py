"""A Parquet file as its table's log has it: with today's columns, and without deleted rows."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from tagscore.inputs.discover.files import Fields, File, TableColumns, unpack_rows
from tagscore.inputs.formats.arrow_columns import list_paths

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
        self._renamed_types = {each.name: each.type for each in fields}
        logged = file.table.fields if file.table else {}
        self.schema = pa.schema(_as_logged(fields, logged, elsewhere=file.partition))
        self.absent = sorted(_paths(self.schema) - _paths(fields))  # and so null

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
        kind = self.schema.field(name).type
        if name not in self._stored_names:
            return pa.nulls(len(batch), kind)
        values, renamed = batch[self._stored_names[name]], self._renamed_types[name]
        values = values if values.type == renamed else values.view(renamed)
        return values if kind == renamed else values.cast(kind)


def _as_logged(
    stored: Iterable[pa.Field], logged: Fields, elsewhere: Iterable[str] = ()
) -> list[pa.Field]:
    """Without those that the table has dropped since, and with those that it has gained, as null.

    That holds at any depth. `elsewhere` names what the file has in another way.
    """
    inner = {name.casefold(): fields for name, fields in logged.items()}
    fields = [
        each.with_type(_logged_type(each.type, inner.get(each.name.casefold(), {})))
        for each in stored
        if not each.name.startswith(_DROPPED)
    ]
    present = {name.casefold() for name in [*(each.name for each in fields), *elsewhere]}
    absent = (name for name in logged if name.casefold() not in present)
    return fields + [pa.field(name, _logged_type(pa.null(), logged[name])) for name in absent]


def _logged_type(kind: pa.DataType, logged: Fields) -> pa.DataType:
    if not logged:
        return kind
    if pa.types.is_null(kind):  # an object that the file lacks altogether
        return pa.struct(_as_logged([], logged))
    if pa.types.is_struct(kind):
        return pa.struct(_as_logged(kind, logged))
    return _with_item_field(kind, lambda item: item.with_type(_logged_type(item.type, logged)))


def _paths(fields: Iterable[pa.Field]) -> set[str]:
    return {path for each in fields for path in (each.name, *list_paths(each.name, each.type))}


def _with_item_field(kind: pa.DataType, change: Callable[[pa.Field], pa.Field]) -> pa.DataType:
    """A list's type, with its items changed. Any other type stays as it is."""
    if pa.types.is_list(kind):
        return pa.list_(change(kind.value_field))
    return pa.large_list(change(kind.value_field)) if pa.types.is_large_list(kind) else kind


def _renamed(field: pa.Field, table: TableColumns, parent: int = 0, name: str = "") -> pa.Field:
    """With the names that its ids have now, at any depth. `name` is Iceberg's for a list's item."""
    stored = (field.metadata or {}).get(_FIELD_ID)
    number = int(stored) if stored else table.ids_by_name.get(f"{parent}.{name or field.name}")
    if number is None or not table.names_by_id:
        return field
    if pa.types.is_struct(field.type):
        kind = pa.struct(_renamed(each, table, number) for each in field.type)
    else:
        kind = _with_item_field(field.type, lambda item: _renamed(item, table, number, "element"))
    return field.with_type(kind).with_name(table.names_by_id.get(number, _DROPPED + field.name))
