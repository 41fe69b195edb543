"""How the `memory` setting is shared out. docs/performance.md has the measurements."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.sql.database import available_memory

MB = 1_000_000
RESERVED = 300 * MB  # the interpreter, the libraries and what their allocators hold back
PREFECT = 150 * MB  # what its client adds to both of those
SHARD = 300 * MB  # the size of a regrouped shard
WORKER = 350 * MB  # the least that a worker gets
SMALLEST = RESERVED + WORKER
LARGEST_SHARD = 8_000 * MB  # keeps a shard's row numbers far within 32 bits


@dataclass(frozen=True)
class Budget:
    usable: int  # what is not reserved
    cores: int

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
        return cls(total - RESERVED - taken, pl.thread_pool_size())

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
