"""A sample of the listed articles, which shows what their columns hold.

Their ids choose it, so no layout changes it.
"""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from tagscore.configs.errors import InputError
from tagscore.configs.model import ARTICLES
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import ATTRIBUTE, DAY, Column, SourceFile, read_rows
from tagscore.inputs.sources import Source
from tagscore.runtime.log import log
from tagscore.shards.hashing import hash_texts

_SAMPLE = 100_000  # articles
_LONG_TEXT = 80  # bytes, on average


def _with_columns(source: Source, file: SourceFile, names: list[str]) -> SourceFile:
    """Set to read only the ids, any day, and those columns."""
    columns = {name: file.columns[name] for name in ("article_id", DAY) if name in file.columns}
    columns |= {
        ATTRIBUTE + name: Column(name=source.find_column(file, name) or name) for name in names
    }
    return file.model_copy(update={"columns": columns})


def why_unreadable(source: Source, name: str) -> str | None:
    """By the start of its first file."""
    if any(source.find_column(file, name) is None for file in source.filled_files):
        return "not in every file"
    first_file = _with_columns(source, source.filled_files[0], [name])
    try:
        texts = next(read_rows(first_file))[ATTRIBUTE + name]
    except InputError:
        return "lists, or another type that is no text"
    return "free text" if (pc.mean(pc.binary_length(texts)).as_py() or 0) > _LONG_TEXT else None


def draw_sample(inputs: Inputs, names: list[str]) -> pl.DataFrame:
    """All rows of the articles with the least hashes on the judged days. Its columns are texts."""
    source, sample, highest = inputs.sources[ARTICLES], pl.DataFrame(), np.uint64(2**64 - 1)
    for done, file in enumerate(source.filled_files):
        log.info("Looking at the columns", extra={"progress": (done, len(source.filled_files))})
        for batch in read_rows(_with_columns(source, file, names)):
            hashes = hash_texts(batch["article_id"])
            hashed = batch.append_column("hash", pa.array(hashes))
            rows = pl.DataFrame(hashed.filter(hashes <= highest))
            if DAY in rows.columns:
                rows = rows.filter(inputs.calendar.judged.include(rows[DAY]))
            sample = pl.concat([sample, rows], how="diagonal")
            if sample.height > 1.25 * _SAMPLE:
                sample = _thinned(sample)
                highest = sample["hash"].to_numpy().max()
    if sample.is_empty():
        raise InputError("`articles` lists none on the judged days. Check --since and --as-of.")
    return _thinned(sample)


def _thinned(sample: pl.DataFrame) -> pl.DataFrame:
    """It goes through Arrow, since a filter alone would keep all texts in memory."""
    highest = pl.col("hash").bottom_k(_SAMPLE).max()
    return pl.DataFrame(sample.filter(pl.col("hash") <= highest).to_arrow())
