"""A stored labelset is the bytes of its sorted topic numbers: exact, and quick to group."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.runtime.storage import scan_file

Numbers = npt.NDArray[np.unsignedinteger]

# Sets are read again on every run, so they are stored in the form that decodes fastest.
PLAIN = {"compression": "none", "use_dictionary": ["day", "articles"], "write_statistics": False}


def number_type(topics: int) -> np.dtype[np.unsignedinteger]:
    """The type that numbers that many topics."""
    return np.dtype(np.uint16 if topics <= 2**16 else np.uint32)


@dataclass(frozen=True)
class Sets:
    """Non-empty sets of topic numbers, laid end to end."""

    members: Numbers
    offsets: npt.NDArray[np.int64]  # where each set starts, and the last one ends

    @classmethod
    def from_bytes(cls, column: pa.Array, topics: int) -> Self:
        kind = number_type(topics)
        _, ends, content = column.cast(pa.large_binary()).buffers()
        offsets = np.frombuffer(ends, np.int64, len(column) + 1) // kind.itemsize
        return cls(np.frombuffer(content, kind, offsets[-1]), offsets)

    def to_bytes(self) -> pa.Array:
        ends = pa.py_buffer(self.offsets * self.members.itemsize)
        buffers = [None, ends, pa.py_buffer(self.members)]
        return pa.Array.from_buffers(pa.large_binary(), len(self.offsets) - 1, buffers)

    @property
    def sizes(self) -> npt.NDArray[np.int64]:
        return np.diff(self.offsets)

    def sum(self, by_topic: npt.NDArray[np.number]) -> npt.NDArray[np.number]:
        """For each set, the sum of its topics' values."""
        return np.add.reduceat(by_topic.take(self.members), self.offsets[:-1])


def write_labelsets(tags: pl.DataFrame, days: pl.Series, names: pl.Series, file: Path) -> None:
    """One row per day and non-empty set: its articles, and a hash that is the same in any shard.

    The tags are sorted by article and topic. `days` is by article, and `names` by topic number.
    """
    articles = tags["article"].rle().struct
    offsets = np.concatenate([[0], articles.field("len").cast(pl.Int64).cum_sum().to_numpy()])
    sets = Sets(tags["topic"].to_numpy().astype(number_type(len(names))), offsets)
    rows = pl.DataFrame(
        {"day": days.gather(articles.field("value")), "topics": pl.Series(sets.to_bytes())}
    )
    counted = [
        of_day.group_by("topics").len("articles").with_columns(day=pl.lit(day, pl.Date))
        for (day,), of_day in rows.group_by("day")
    ]
    schema = {"topics": pl.Binary, "articles": pl.UInt32, "day": pl.Date}
    table = pl.concat(counted or [pl.DataFrame(schema=schema)], rechunk=True).to_arrow()
    distinct = Sets.from_bytes(table["topics"].combine_chunks(), len(names))
    hashes = pa.array(distinct.sum(names.hash().to_numpy()))
    pq.write_table(table.append_column("hash", hashes), file, **PLAIN)
    names.to_frame("topic").write_parquet(_names_file(file))


def read_names(file: Path) -> pl.DataFrame:
    """The topic that each number in that file of labelsets stands for."""
    return scan_file(_names_file(file)).collect()


def _names_file(file: Path) -> Path:
    return file.with_suffix(".topics.parquet")
