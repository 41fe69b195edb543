"""Local paths and the URLs of object stores, behind the few operations that the pipeline needs."""

import errno
import mimetypes
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from tagscore.object_stores import arrow_name, is_denial, is_remote, store_of

BATCH_ROWS = 131_072
_REQUESTS_AT_ONCE = 16

F = TypeVar("F")
T = TypeVar("T")


def resolve(path: str) -> tuple[Any, str]:
    """Arrow's file system for that path, and what the path is called there."""
    if is_remote(path):
        return store_of(path).connect(path), arrow_name(path)
    return fs.LocalFileSystem(), path


def _info(path: str) -> Any:
    system, name = resolve(path)
    return system.get_file_info(name)


def size(path: str) -> int:
    return int(_info(path).size)


def modified_at(path: str) -> int:
    return int(_info(path).mtime_ns)


def is_file(path: str) -> bool:
    return bool(_info(path).type == fs.FileType.File)


def is_folder(path: str) -> bool:
    return bool(_info(path).type == fs.FileType.Directory)


def children(folder: str) -> list[str]:
    """The sorted names directly inside a folder, which need not exist."""
    system, name = resolve(folder)
    if is_remote(folder) and not store_of(folder).lists_every_folder:
        return sorted({path.partition("/")[0] for path in walk(folder)})
    entries = system.get_file_info(fs.FileSelector(name, allow_not_found=True))
    return sorted(entry.base_name for entry in entries)


def walk(folder: str, enter: Callable[[str], bool] = lambda _: True) -> list[str]:
    """The files below a folder, relative to it, within the subfolders whose names pass `enter`."""
    if is_remote(folder):
        system, name = resolve(folder)
        entries = system.get_file_info(fs.FileSelector(name, recursive=True, allow_not_found=True))
        paths = (entry.path[len(name) + 1 :] for entry in entries if entry.is_file)
        return sorted(path for path in paths if all(map(enter, path.split("/")[:-1])))

    def fail(error: OSError) -> None:
        raise error

    # Arrow's own listing passes over broken links, which here would lose data silently.
    found = []
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        folders[:] = filter(enter, folders)
        found += [f"{parent}/{file}"[len(folder) + 1 :] for file in files]
    return sorted(found)


def stamp(path: str) -> str:
    """A text that changes whenever the file does, even if its modification time is put back."""
    if is_remote(path):
        with open_file(path) as file:
            return f"{file.size()}:{file.metadata()[store_of(path).version_key].decode()}"
    status = os.stat(path)
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def open_file(path: str) -> pa.NativeFile:
    system, name = resolve(path)
    return system.open_input_file(name)


def scan_file(file: Path | str | bytes) -> pl.LazyFrame:
    """One local Parquet file, whatever its path looks like."""
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def open_dataset(files: list[str]) -> Any:
    """Parquet files as one table of Arrow's, which reads only what is asked of it."""
    import pyarrow.dataset

    names = [resolve(file)[1] for file in files]
    return pyarrow.dataset.dataset(names, filesystem=resolve(files[0])[0])


def read_batches(file: Path, but: str | None = None) -> Iterator[pl.DataFrame]:
    """The rows of a local Parquet file that tagscore wrote, with all columns but that one."""
    with pq.ParquetFile(file, pre_buffer=False) as parquet:
        columns = [name for name in parquet.schema_arrow.names if name != but]
        yield from map(pl.DataFrame, parquet.iter_batches(BATCH_ROWS, columns=columns))


def write_batches(
    batches: Iterable[pl.DataFrame],
    file: Path,
    row_group: int = BATCH_ROWS,
    **options: Any,
) -> int:
    """Write a local Parquet file, and return its number of rows. Without batches there is none.

    The options are those of Arrow's `ParquetWriter`.
    """
    rows, writer = 0, None
    with ExitStack() as stack:
        for batch in batches:
            table = batch.to_arrow()
            if writer is None:
                writer = pq.ParquetWriter(file, table.schema, **options)
                stack.enter_context(writer)
            writer.write_table(table, row_group)
            rows += batch.height
    return rows


@contextmanager
def telling_of_a_full_disk(place: Path) -> Iterator[None]:
    """Polars calls a Parquet file that it cannot finish "out of specification".

    If the disk fills within the footer, it does not even pass on the system's error.
    """
    try:
        yield
    except pl.exceptions.ComputeError as error:
        found = re.search(r"\(os error (\d+)\)|thrift: transport error", str(error))
        if found is None:
            raise
        code = int(found[1] or errno.ENOSPC)
        raise OSError(code, os.strerror(code), str(place)) from error


@contextmanager
def unless_denied() -> Iterator[None]:
    """For a look beyond an input's own folder, which rights that end at a prefix do not allow."""
    try:
        yield
    except OSError as error:
        if not is_denial(error):
            raise


def read_bytes(path: str) -> bytes:
    with open_file(path) as file:
        content: bytes = file.read()
    return content


def read_end(path: str, length: int) -> bytes:
    with open_file(path) as file:
        file.seek(max(0, file.size() - length))
        end: bytes = file.read()
    return end


def map_files(function: Callable[[F], T], files: list[F], path_of: Callable[[F], str]) -> list[T]:
    """For a small read of each. In a store, where that is mostly waiting, several go at once."""
    if not any(is_remote(path_of(file)) for file in files):
        return list(map(function, files))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(function, files))


def write_bytes(path: str, content: bytes) -> None:
    """Readers see the old content or the new, never half of it. On Azure, they may see none."""
    if is_remote(path):
        system, name = resolve(path)
        with system.open_output_stream(name, compression=None) as stream:
            stream.write(content)
        return
    draft = Path(path).with_name(f".{uuid.uuid4().hex}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(content)
    draft.replace(path)


def copy_file(source: str, target: str) -> None:
    (source_system, source_name), (target_system, target_name) = resolve(source), resolve(target)
    if not is_remote(target):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
    elif is_remote(source):  # whole or not at all, unlike an interrupted upload
        source_system.copy_file(source_name, target_name)
        return
    kind, _ = mimetypes.guess_type(target)  # by which a browser shows a report in a store
    metadata = {"Content-Type": kind} if kind else None
    with (
        source_system.open_input_stream(source_name, compression=None) as reader,
        target_system.open_output_stream(target_name, None, metadata=metadata) as writer,
    ):
        shutil.copyfileobj(reader, writer, 8 << 20)


def move_folder(folder: Path, target: str, last: str | None = None) -> None:
    """One rename on a disk. A store has none, so there the file `last` arrives last, and whole."""
    if is_remote(target):
        for name in walk(str(folder)):
            copy_file(str(folder / name), f"{target}/{'_draft' if name == last else name}")
        if last:
            copy_file(f"{target}/_draft", f"{target}/{last}")
            remove(f"{target}/_draft")
    else:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)


def remove(path: str) -> None:
    """Delete a file or folder, if it is there."""
    system, name = resolve(path)
    with suppress(FileNotFoundError):
        (system.delete_dir if is_folder(path) else system.delete_file)(name)
