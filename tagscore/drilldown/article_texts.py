"""Gives every article its `examples.columns`, which may be whole texts.

Those would not fit in a shard. So both sides are dealt out by the hash of the id, and joined part
by part.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from tagscore.inputs.rows import SourceFile, read_rows
from tagscore.runtime import streams
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace

_PARTS_IN_MEMORY = 32  # a join and a writer hold several copies of one
_PROBED_FILES = 20
_BYTES_BESIDE_TEXT = 64


def with_texts(
    articles: Iterable[pl.DataFrame], files: list[SourceFile], workspace: Workspace
) -> Iterator[pl.DataFrame]:
    """Of an article that is listed twice, the least value shows, as in the table `examples`."""
    folder = Path(workspace.new_shared_path())
    parts = math.ceil(_estimate_bytes(files) * _PARTS_IN_MEMORY / workspace.budget.usable)
    _deal(articles, parts, folder / "articles")
    log.info("Reading examples.columns")
    listed = (pl.DataFrame(rows) for file in files for rows in read_rows(file))
    _deal(listed, parts, folder / "texts")
    for part in range(parts):
        log.info("Adding examples.columns", extra={"progress": (part, parts)})
        wanted = list(map(pl.DataFrame, streams.read_local(folder / "articles" / str(part))))
        if wanted:  # then they are listed, and have their texts in this part
            texts = pl.concat(map(pl.DataFrame, streams.read_local(folder / "texts" / str(part))))
            if texts["article_id"].is_duplicated().any():
                texts = texts.group_by("article_id").min()
            yield pl.concat(wanted).join(texts, on="article_id", how="left")


def _estimate_bytes(files: list[SourceFile]) -> float:
    """By the longest rows that any of some files starts with."""
    starts = (next(read_rows(file)) for file in files[:: math.ceil(len(files) / _PROBED_FILES)])
    row_bytes = max(rows.nbytes / len(rows) for rows in starts) + _BYTES_BESIDE_TEXT
    return float(row_bytes * sum(file.rows for file in files))


def _deal(batches: Iterable[pl.DataFrame], parts: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    for rows in batches:
        order, stretches = streams.by_target((rows["article_id"].hash() % parts).to_numpy())
        dealt = rows[order].to_arrow()
        for part, stretch in stretches.items():
            streams.append(dealt[stretch], folder / str(part), "lz4")
