"""Stored rows have numbers in place of topics and slice values, which are far quicker to add up.

A number is a place in a list of names, in text order. Each entry of states has its own lists.
"""

import tempfile
from functools import reduce
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.runtime.entries import Entry, fetch_each

Narrow = npt.NDArray[np.unsignedinteger]
Kind = Literal["topics", "slices"]  # their columns are: topic; slice and slice_value
KINDS: tuple[Kind, ...] = get_args(Kind)


def names_file(kind: Kind) -> str:
    return f"{kind}.parquet"


def write_names(kind: Kind, names: pl.DataFrame, folder: Path) -> None:
    file = folder / names_file(kind)
    pq.write_table(names.to_arrow(), file, compression="zstd", use_dictionary=False)


def _read_names(kind: Kind, folder: Path) -> pl.DataFrame:
    return pl.DataFrame(pq.ParquetFile(folder / names_file(kind)).read(use_threads=False))


def _unite(names: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([names, others]).unique()


class JointNames:
    """The names of several entries in one list of each kind, so that their rows can meet."""

    def __init__(self, entries: list[Entry], scratch: Path) -> None:
        self.names: dict[Kind, pl.DataFrame] = {}
        self._places: dict[Path, int] = {}  # of their folders on this machine
        self._scratch = Path(tempfile.mkdtemp(dir=scratch))  # many long lists would fill memory
        for kind in KINDS:
            files = fetch_each(entries, names_file(kind), scratch)
            self._places = {file.parent: place for place, file in enumerate(files)}
            lists = (_read_names(kind, folder) for folder in self._places)
            self.names[kind] = reduce(_unite, lists).sort(pl.all())
            joint = self.names[kind].with_row_index("number")
            for folder in self._places:
                own = _read_names(kind, folder)
                numbers = own.join(joint, on=own.columns, maintain_order="left")["number"]
                self._file(kind, folder).write_bytes(numbers.to_numpy().data)

    def numbers(self, kind: Kind, folder: Path) -> pa.UInt32Array:
        """The joint number for each of that folder's own. They rise, as those do."""
        with pa.memory_map(str(self._file(kind, folder))) as file:
            content = file.read_buffer()
        return pa.Array.from_buffers(pa.uint32(), content.size // 4, [None, content])

    def _file(self, kind: Kind, folder: Path) -> Path:
        return self._scratch / f"{kind}.{self._places[folder]}"


def narrow(numbers: npt.NDArray[np.integer], topics: int) -> Narrow:
    """In the smallest type that numbers that many topics."""
    return numbers.astype(np.min_scalar_type(topics))


def read_run_numbers(folder: Path, vocabulary: pl.Series) -> Narrow:
    """For each of a folder's topic numbers, that topic's place in the run's vocabulary.

    One that is made up, or that only days outside the run have, gets the number after the last.
    """
    names = _read_names("topics", folder)["topic"]
    numbers = vocabulary.search_sorted(names).set(
        ~names.is_in(vocabulary.implode()), len(vocabulary)
    )
    return narrow(numbers.to_numpy(), len(vocabulary))
