"""How the `memory` setting is shared out. docs/performance.md has the measurements."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.sql.database import available_memory

MB = 1_000_000
SMALLEST = 600 * MB
RESERVED = 300 * MB  # the interpreter, the libraries and what their allocators hold back
SHARD = 300 * MB  # the least that a worker gets, and the size of a regrouped shard
LARGEST_SHARD = 8_000 * MB  # keeps a shard's row numbers far within 32 bits


@dataclass(frozen=True)
class Budget:
    total: int
    cores: int

    @classmethod
    def of(cls, memory: int | None) -> Self:
        """By default half of the memory, and all of the cores, that this process may use."""
        total = max(available_memory() // 2, SMALLEST) if memory is None else int(memory)
        if total < SMALLEST:
            raise InputError(
                f"memory: {total / MB:g}MB is below the smallest budget. "
                f"Give it at least {SMALLEST // MB}MB."
            )
        return cls(total, pl.thread_pool_size())

    @property
    def workers(self) -> int:
        """How many shards are counted side by side."""
        return max(1, min(self.cores, (self.total - RESERVED) // SHARD))

    @property
    def per_worker(self) -> int:
        return min((self.total - RESERVED) // self.workers, LARGEST_SHARD)

    @property
    def database(self) -> int:
        """DuckDB's limit when it works alone. It overshoots its limit, hence the margin."""
        return int((self.total - RESERVED) * 0.65)
