"""Deals rows out to pieces by the hash of their id. The pieces stay in the cache."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

from tagscore.inputs.rows import SourceFile
from tagscore.runtime import streams
from tagscore.runtime.series import text_offsets
from tagscore.shards.hashing import Hashes, hash_texts
from tagscore.shards.shard import Piece, read_batches

Router = Callable[[Hashes], npt.NDArray[np.integer]]  # gives the number of each hash's target

BYTES_PER_ROW = 24  # on disk at most, beside the id
_HELD_BYTES = 24_000_000


def deal(files: Iterable[SourceFile | Piece], route: Router, stem: Path) -> dict[int, Piece]:
    """A piece for each target that gets any row. Their paths are names in the stem's folder."""
    pieces: dict[int, Piece] = {}
    for rows, hashes in _held_rows(files):
        order, parts = streams.by_target(route(hashes))
        row_hashes = [rows.hash_rows(seed).to_numpy().take(order) for seed in (1, 2)]
        dealt = _with_narrow_offsets(rows[order].rechunk().to_arrow())
        id_offsets = text_offsets(dealt["article_id"].chunk(0))
        for target, part in parts.items():
            if target not in pieces:
                pieces[target] = Piece(path=f"{stem.name}.{target}.arrows", columns=rows.columns)
            piece = pieces[target]
            piece.rows += int(part.stop - part.start)
            piece.id_bytes += int(id_offsets[part.stop] - id_offsets[part.start])
            first, second = (int(hashes[part].sum()) for hashes in row_hashes)
            piece.checksums = piece.checksums[0] + first, piece.checksums[1] + second
            streams.append(dealt[part], stem.with_name(piece.path), "lz4")
    return pieces


def _with_narrow_offsets(rows: pa.Table) -> pa.Table:
    """Texts with 32-bit offsets compress in half the time."""
    fields = (
        field.with_type(pa.string()) if field.type == pa.large_string() else field
        for field in rows.schema
    )
    return rows.cast(pa.schema(fields))


def in_entry(piece: Piece, entry: str) -> Piece:
    """The piece with its whole path, once its folder has become that entry of the cache."""
    return piece.model_copy(update={"path": f"{entry}/{piece.path}"})


def _held_rows(files: Iterable[SourceFile | Piece]) -> Iterator[tuple[pl.DataFrame, Hashes]]:
    """Many batches at a time, so that each target gets a stretch that is worth writing."""
    rows, hashes, size = [], [], 0
    for batch in (batch for file in files for batch in read_batches(file)):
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
