"""A shard is the rows that are counted together: in users' files, or in pieces of them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pyarrow as pa
from pydantic import BaseModel

from tagscore.inputs.rows import SourceFile, read_rows
from tagscore.runtime import streams
from tagscore.runtime.cache import digest
from tagscore.runtime.entries import split_entry


class Piece(BaseModel, extra="forbid"):
    """Rows that were dealt out to one shard, as a file in the cache."""

    path: str
    columns: list[str]
    rows: int = 0
    id_bytes: int = 0
    checksums: tuple[int, int] = (0, 0)  # two sums of its rows' hashes, so of any order of rows


class Shard(BaseModel):
    files: dict[str, list[SourceFile | Piece]] = {}  # by source

    def read(self, source: str) -> Iterator[pa.RecordBatch]:
        for file in self.files.get(source, []):
            yield from read_batches(file)

    def rows_of(self, source: str) -> int:
        return sum(file.rows for file in self.files.get(source, []))

    @property
    def rows(self) -> int:
        return sum(map(self.rows_of, self.files))

    @property
    def dealt_rows(self) -> int:
        """Those of its rows that lie in pieces."""
        files = (file for files in self.files.values() for file in files)
        return sum(file.rows for file in files if isinstance(file, Piece))

    def add(self, source: str, file: SourceFile | Piece) -> None:
        self.files.setdefault(source, []).append(file)

    @cached_property
    def key(self) -> str:
        """Changes whenever its rows may have. Ask only once it has all of its files."""
        sources = sorted(source for source, files in self.files.items() if files)
        return digest({source: _identity(self.files[source]) for source in sources})


def _identity(files: list[SourceFile | Piece]) -> Any:
    """Pieces count by their rows alone, so dealing a changed file out again spares most shards."""
    whole = sorted(file.identity for file in files if isinstance(file, SourceFile))
    pieces = [file for file in files if isinstance(file, Piece)]
    checksums = [sum(piece.checksums[place] for piece in pieces) % 2**64 for place in (0, 1)]
    columns = sorted({tuple(piece.columns) for piece in pieces})  # checksums know only values
    return whole, columns, sum(piece.rows for piece in pieces), checksums


def read_batches(file: SourceFile | Piece) -> Iterator[pa.RecordBatch]:
    """Canonical rows, in batches."""
    if isinstance(file, SourceFile):
        yield from read_rows(file)
        return
    entry, name = split_entry(file.path)
    yield from streams.read_all(pa.BufferReader(entry.read(name)))


def read_ids(file: SourceFile | Piece) -> Iterator[pa.Array]:
    for batch in read_batches(file.only_ids() if isinstance(file, SourceFile) else file):
        yield batch["article_id"]
