"""States with a row per article or cell store topics as their shard's numbers, which are narrow."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow.parquet as pq

Narrow = npt.NDArray[np.unsignedinteger]


def narrow(numbers: npt.NDArray[np.integer], topics: int) -> Narrow:
    """In the smallest type that numbers that many topics."""
    return numbers.astype(np.min_scalar_type(topics))


def write_names(names: pl.Series, beside: Path) -> None:
    pq.write_table(names.to_frame("topic").to_arrow(), _names_file(beside), compression="zstd")


def read_run_numbers(beside: Path, vocabulary: pl.Series) -> Narrow:
    """For each of a shard's topic numbers, that topic's place in the run's vocabulary.

    Both are in text order. A topic that only days outside the run have gets any number.
    """
    names = pl.Series(pq.ParquetFile(_names_file(beside)).read(use_threads=False)["topic"])
    return narrow(vocabulary.search_sorted(names).to_numpy(), len(vocabulary))


def _names_file(file: Path) -> Path:
    return file.with_suffix(".names.parquet")
