"""The files of an Iceberg table's current snapshot, through PyIceberg.

Only the extra `iceberg` brings that, so this module is imported when a table is met.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from pyiceberg import transforms
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError, ValidationError
from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO
from pyiceberg.manifest import DataFile, FileFormat
from pyiceberg.partitioning import PartitionField
from pyiceberg.schema import index_by_id
from pyiceberg.table import FileScanTask, StaticTable, Table
from pyiceberg.table.deletion_vector import deletion_vectors_from_puffin_file
from pyiceberg.table.name_mapping import MappedField
from pyiceberg.table.puffin import PuffinFile
from pyiceberg.types import TimestampType, TimestamptzType

from tagscore.configs.errors import InputError, RunError, some
from tagscore.inputs.discover.files import (
    File,
    Partition,
    TableColumns,
    fields_of,
    hive_spelling,
    logged_path,
    pack_rows,
    unpack_rows,
)
from tagscore.runtime import storage

RowNumbers = npt.NDArray[np.int64]

_NUMBERED = re.compile(r"v?(\d+)(-.*|\.gz)?\.metadata\.json")
_OUR_STORAGE = {"py-io-impl": f"{__name__}.OurStorage"}


class OurStorage(PyArrowFileIO):
    """A table's metadata is read with the same credentials as its rows."""

    def new_input(self, location: str) -> PyArrowFile:
        system, name = storage.resolve(logged_path(location))
        return PyArrowFile(location, name, system)


def files_in_catalog(key: str, catalog: str, name: str) -> list[File]:
    """`key` is the input's place in the config."""
    try:
        table = load_catalog(catalog, **_OUR_STORAGE).load_table(name)
    except (NoSuchTableError, NoSuchNamespaceError):
        raise InputError(f'{key}.table: the catalog "{catalog}" has no table {name}.') from None
    except Exception as error:  # each kind of catalog has its own
        cause = re.sub(r"\S+://\S+", "***", str(error)).partition("\n")[0]  # URLs hold passwords
        kind = InputError if isinstance(error, ValueError | ImportError) else RunError
        raise kind(f'{key}: {name} in the catalog "{catalog}" cannot be opened. {cause}') from None
    with _reading(name):
        return _list_files(table, name)


def files_in_folder(folder: str) -> list[File]:
    with _reading(folder):
        return _list_files(_newest_version(folder), folder)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, ValidationError, NotImplementedError, EOFError, FileNotFoundError) as error:
        if "equality deletes" in str(error):
            raise _refusal(name, "equality deletes", "Compact it with rewrite_data_files") from None
        raise InputError(f"The Iceberg table {name} cannot be read: {error}") from None


def _refusal(name: str, feature: str, remedy: str) -> InputError:
    return InputError(f"The Iceberg table {name} has {feature}, which cannot be read. {remedy}.")


def _newest_version(folder: str) -> Table:
    """That with the highest number, unless a failed commit or an earlier table left a rival."""
    by_number = defaultdict(list)
    for name in storage.children(f"{folder}/metadata"):
        if numbered := _NUMBERED.fullmatch(name):
            by_number[int(numbered[1])].append(f"{folder}/metadata/{name}")
    highest = by_number[max(by_number)] if by_number else []
    if len(highest) == 1:
        paths = [path for paths in by_number.values() for path in paths]
        _, written_last = max(
            zip(storage.map_files(storage.modified_at, paths, str), paths, strict=True)
        )
        table, rival = (
            StaticTable.from_metadata(path, _OUR_STORAGE) for path in (highest[0], written_last)
        )
        if table.metadata.table_uuid == rival.metadata.table_uuid:
            return table
    raise InputError(
        f"The folder of the Iceberg table {folder} does not show which version is current. Name "
        "the table by its catalog, as in {catalog: NAME, table: db.tags}."
    )


def _list_files(table: Table, name: str) -> list[File]:
    fields = index_by_id(table.schema())
    if defaults := [each.name for each in fields.values() if each.initial_default is not None]:
        raise _refusal(name, f"default values for {some(defaults)}", "Export it as plain Parquet")
    columns = TableColumns(
        fields=fields_of(pa.struct(table.schema().as_arrow())),
        names_by_id={number: each.name for number, each in fields.items()},
        keys=list(_partition_fields(table, table.spec().spec_id)),
        ids_by_name=dict(_mapped_ids(table.name_mapping() or (), parent=0)),
    )
    tasks = list(table.scan().plan_files())
    for file in (file for task in tasks for file in (task.file, *task.delete_files)):
        if file.file_format not in (FileFormat.PARQUET, FileFormat.PUFFIN):
            raise _refusal(name, f"{file.file_format.value} files", "Rewrite them as Parquet")
    deleted = _deleted_rows(tasks)
    return [
        File(logged_path(file.file_path), _partition(table, file), columns, deleted[file.file_path])
        for file in (task.file for task in tasks)
    ]


def _mapped_ids(fields: Iterable[MappedField], parent: int) -> Iterator[tuple[str, int]]:
    for field in fields:
        if field.field_id is not None:
            yield from ((f"{parent}.{name}", field.field_id) for name in field.names)
            yield from _mapped_ids(field.fields, field.field_id)


def _partition_fields(table: Table, spec_id: int) -> dict[str, tuple[int, PartitionField]]:
    """By key, with their positions. A column's own value goes by the column's name.

    Buckets say nothing of their rows, and are left out.
    """
    fields = {}
    for position, field in enumerate(table.specs()[spec_id].fields):
        column = table.schema().find_column_name(field.source_id)  # none, if it was dropped
        if column and isinstance(field.transform, transforms.IdentityTransform):
            fields[column] = position, field
        elif column and isinstance(field.transform, transforms.TimeTransform):
            fields[field.name] = position, field
    return fields


def _partition(table: Table, file: DataFile) -> Partition:
    partition: Partition = {}
    for key, (position, field) in _partition_fields(table, file.spec_id).items():
        kind, value = table.schema().find_type(field.source_id), file.partition[position]
        text = None if value is None else field.transform.to_human_string(kind, value)
        is_a_moment = isinstance(kind, TimestampType | TimestamptzType)
        partition[key] = hive_spelling(text) if text and is_a_moment else text
    return partition


def _deleted_rows(tasks: list[FileScanTask]) -> dict[str, str]:
    """By each data file's location. A file of deletes may be about several, and is read once."""
    applies_to = defaultdict(set)
    for task in tasks:
        for deletes in task.delete_files:
            applies_to[deletes].add(task.file.file_path)
    deleted: dict[str, str] = defaultdict(str)
    for deletes, locations in applies_to.items():
        for location, rows in _read_deletes(deletes):
            if location in locations:
                earlier = np.flatnonzero(unpack_rows(deleted[location]))
                deleted[location] = pack_rows(np.concatenate([earlier, rows]))
    return deleted


def _read_deletes(file: DataFile) -> Iterator[tuple[str, RowNumbers]]:
    content = storage.read_bytes(logged_path(file.file_path))
    if file.file_format == FileFormat.PUFFIN:
        for vector in deletion_vectors_from_puffin_file(PuffinFile(content)):
            yield vector.referenced_data_file, vector.to_vector().to_numpy()
    else:
        positions = storage.scan_file(content).group_by("file_path").agg("pos").collect()
        for location, rows in zip(positions["file_path"], positions["pos"], strict=True):
            yield location, rows.to_numpy()
