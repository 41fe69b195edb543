"""How the `memory` setting is shared out. docs/performance.md has the measurements."""

from dataclasses import dataclass
from typing import Self

import polars as pl
import pyarrow as pa

from tagscore.configs.errors import InputError
from tagscore.runtime.limits import available_memory

MB = 1_000_000
RESERVED = 400 * MB  # the interpreter, the libraries and what their allocators hold back
KERNELS = 150 * MB  # the part of that for Numba, which loads only after files are converted
PREFECT = 150 * MB  # what its client adds to both of those
SHARD = 300 * MB  # the size of a share of a shard that is split
WORKER = 220 * MB  # the least that a worker gets
SMALLEST = 650 * MB
MARGIN = 0.1  # of what lies above the smallest budget. It is not shared out, since peaks vary
LARGEST_SHARD = 8_000 * MB  # keeps a shard's row numbers far within 32 bits


@dataclass(frozen=True)
class Sizes:
    """The measures by which work is cut to fit. Tests change them, to cut a tiny archive up too."""

    group_rows: int = 1_500_000  # small partitions share a shard, up to this many rows
    small_groups: int = 32  # each night starts a group; this many small ones are grouped anew
    block_parts: int = 8  # the settled shards that make a block, or the blocks that make one
    unfolded_days: int = 7  # that stay apart, before the longest window
    # Peak bytes while a shard is counted.
    per_row: int = 52  # of truth, and of the model that is being lined up
    per_score: int = 88  # likewise
    per_vote: int = 200  # likewise, where truth has rows that say no, or raters
    per_waiting_row: int = 20  # of any other source
    per_article: int = 50  # for each run of rows with one id
    per_id_byte: float = 1.5  # likewise
    per_attribute: int = 12  # for each article and column to slice by
    per_weight: int = 800  # for each weighted article, which may have a segment to itself
    per_cluster: int = 200  # for each article that has one, with a name like a UUID
    per_hash: int = 48  # peak bytes while shards' hashes are compared
    per_metric_row: int = 700  # peak bytes while the tables are derived
    per_score_file: int = 2 * MB  # peak bytes while shards' scores are merged

    @property
    def few_rows(self) -> int:
        """A group or shard with fewer rows than this counts as small."""
        return self.group_rows // 4


SIZES = Sizes()


@dataclass(frozen=True)
class Budget:
    """The memory and cores that a run may use."""

    total: int
    usable: int  # what is neither reserved nor a margin
    cores: int
    sizes: Sizes

    @classmethod
    def of(cls, memory: int | None, taken: int = 0) -> Self:
        """By default half of the memory, and all of the cores, that this process may use."""
        smallest = SMALLEST + taken
        total = max(available_memory() // 2, smallest) if memory is None else int(memory)
        if total < smallest:
            raise InputError(
                f"memory: {total / MB:g}MB is below the smallest budget. "
                f"Give it at least {(SMALLEST + PREFECT) // MB}MB, "
                f"or {SMALLEST // MB}MB without Prefect."
            )
        usable = total - RESERVED - taken - int(MARGIN * (total - smallest))
        return cls(total, usable, pl.thread_pool_size(), SIZES)

    def setting_for(self, needed: int) -> str:
        """The line of config that would make that many bytes usable, which this one does not."""
        total = self.total + (needed - self.usable) / (1 - MARGIN)
        return f"`memory: {total // MB + 1:.0f}MB`"

    @property
    def workers(self) -> int:
        """How many shards are counted side by side."""
        return min(self.cores, self.usable // WORKER)

    @property
    def per_worker(self) -> int:
        return min(self.usable // self.workers, LARGEST_SHARD)

    @property
    def database(self) -> int:
        """DuckDB's limit when it works alone. It overshoots its limit, hence the margin."""
        return int(self.usable * 0.65)


def release_memory() -> None:
    """Hand back what is free in Arrow's pool, which under the command is the C library's.

    The work that follows may use another allocator, and so could not reuse it.
    """
    pa.default_memory_pool().release_unused()
