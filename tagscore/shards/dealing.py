"""Deals rows out to pieces by the hash of their id. The pieces stay in the cache."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.inputs.rows import SourceFile
from tagscore.shards.hashing import Hashes, hash_texts
from tagscore.shards.shard import Piece, read_file

Router = Callable[[Hashes], npt.NDArray[np.integer]]  # gives the number of each hash's target

BYTES_PER_ROW = 24  # on disk at most, beside the id
_HELD_BYTES = 24_000_000
_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def deal(files: Iterable[SourceFile | Piece], route: Router, stem: Path) -> dict[int, Piece]:
    """A piece for each target that gets any row. Their paths are names in the stem's folder."""
    pieces: dict[int, Piece] = {}
    for rows, hashes in _held_rows(files):
        targets = route(hashes)
        order = np.argsort(targets, kind="stable")
        found, starts, counts = np.unique(targets[order], return_index=True, return_counts=True)
        checksums = np.column_stack(
            [np.add.reduceat(rows.hash_rows(seed).to_numpy()[order], starts) for seed in (1, 2)]
        )
        dealt = rows[order].to_arrow()
        for target, start, count, added in zip(
            found.tolist(), starts, counts, checksums, strict=True
        ):
            piece = pieces.setdefault(target, Piece(path=f"{stem.name}.{target}.arrows"))
            piece.rows += int(count)
            piece.checksums = (
                piece.checksums[0] + int(added[0]),
                piece.checksums[1] + int(added[1]),
            )
            _append(dealt.slice(start, count), stem.with_name(piece.path))
    return pieces


def in_entry(piece: Piece, entry: str) -> Piece:
    """The piece with its whole path, once its folder has become that entry of the cache."""
    return piece.model_copy(update={"path": f"{entry}/{piece.path}"})


def _held_rows(files: Iterable[SourceFile | Piece]) -> Iterator[tuple[pl.DataFrame, Hashes]]:
    """Many batches at a time, so that each target gets a stretch that is worth writing."""
    rows, hashes, size = [], [], 0
    for batch in (batch for file in files for batch in read_file(file)):
        if "topic" in batch.schema.names:
            topics = batch["topic"].cast(pa.large_string())
            batch = batch.set_column(batch.schema.get_field_index("topic"), "topic", topics)
        rows.append(pl.DataFrame(batch))
        hashes.append(hash_texts(batch["article_id"]))
        size += batch.nbytes + 32 * len(batch)
        if size >= _HELD_BYTES:
            yield pl.concat(rows, rechunk=True), np.concatenate(hashes)
            rows, hashes, size = [], [], 0
    if size:
        yield pl.concat(rows, rechunk=True), np.concatenate(hashes)


def _append(rows: pa.Table, file: Path) -> None:
    with file.open("ab") as sink, pa.ipc.new_stream(sink, rows.schema, options=_OPTIONS) as stream:
        stream.write_table(rows)
