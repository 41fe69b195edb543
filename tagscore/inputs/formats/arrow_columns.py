"""Arrow's columns as Polars can take them, and paths into those that hold objects."""

from collections.abc import Callable, Collection

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from tagscore.inputs.columns import find_column

_LISTS = pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType


def to_series(name: str, array: pa.Array) -> pl.Series:
    return pl.Series(_plain(array)).alias(name)


def _plain(array: pa.Array) -> pa.Array:
    """Without the types that Polars refuses or misreads, however deep they lie."""
    kind = array.type
    if isinstance(kind, pa.UuidType):
        return _uuid_texts(array.storage)
    if isinstance(kind, pa.BaseExtensionType):
        return _plain(array.storage)
    if pa.types.is_decimal256(kind):
        return _decimal_texts(array)
    if pa.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        return pc.local_timestamp(array)
    if pa.types.is_map(kind):
        entries = pa.struct({"key": kind.key_type, "value": kind.item_type})
        return _plain(array.cast(pa.list_(entries)))
    if _is_list(kind):
        return _for_items(array, _plain)
    if pa.types.is_struct(kind):
        fields = [_plain(field) for field in array.flatten()]
        return pa.StructArray.from_arrays(fields, kind.names, mask=array.is_null())
    return array


def _uuid_texts(array: pa.Array) -> pa.Array:
    digits = pl.Series(array.cast(pa.binary())).bin.encode("hex")
    return digits.str.replace("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-").to_arrow()


def _decimal_texts(array: pa.Array) -> pa.Array:
    """Whole numbers lose their zeros, as other decimal ids do. Arrow writes 0 like 0E-38."""
    texts = pl.Series(array.cast(pa.string()))
    return texts.str.replace(r"\.0+$", "").str.replace(r"^0E.*", "0").to_arrow()


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, _LISTS)


def _for_items(lists: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """The lists, with their items changed. A null list becomes an empty one."""
    return pa.LargeListArray.from_arrays(_offsets(lists), change(lists.flatten()))


def _offsets(lists: pa.Array) -> pa.Array:
    return pa.array(np.append(0, pc.list_value_length(lists).fill_null(0)).cumsum(dtype=np.int64))


def split_path(name: str, columns: Collection[str], file: str) -> tuple[str, str] | None:
    """The column that a name leads into, and the path that is left within it, if any.

    A column with that very name wins.
    """
    if found := find_column(name, columns, file):
        return found, ""
    first, _, rest = name.partition(".")
    found = find_column(first, columns, file) if rest else None
    return (found, rest) if found else None


def next_step(path: str, keys: Collection[str]) -> tuple[str, str]:
    """Like `split_path`, within an object. The key that it gives may be absent."""
    if path in keys:
        return path, ""
    first, _, rest = path.partition(".")
    return first, rest


def follow(array: pa.Array, path: str) -> pa.Array | None:
    """The values at that path. Where it leads through lists, each row gets one list of them all."""
    if not path or pa.types.is_null(array.type):
        return array
    if _is_list(array.type):
        items, offsets = follow(array.flatten(), path), _offsets(array)
        if items is not None and _is_list(items.type):
            items, offsets = items.flatten(), _offsets(items).take(offsets)
        return None if items is None else pa.LargeListArray.from_arrays(offsets, items)
    keys = array.type.names if pa.types.is_struct(array.type) else []
    key, rest = next_step(path, keys)
    return follow(array.flatten()[keys.index(key)], rest) if key in keys else None


def list_paths(name: str, kind: pa.DataType) -> list[str]:
    """All that lead into a column of that type."""
    if _is_list(kind):
        return list_paths(name, kind.value_type)
    paths = []
    for field in kind if pa.types.is_struct(kind) else ():
        paths += [f"{name}.{field.name}", *list_paths(f"{name}.{field.name}", field.type)]
    return paths
