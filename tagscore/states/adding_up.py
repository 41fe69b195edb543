"""How the stored rows of any `State` are added up: for a block, and for a run."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from tagscore.inputs.rows import DAY
from tagscore.runtime.storage import BATCH_ROWS, scan_file, write_batches
from tagscore.sql.database import Database
from tagscore.states.headings import ROW_GROUP, SUM_OF_INTEGERS
from tagscore.states.state import State
from tagscore.states.stored import Need, StoredState

_RANGE_ROWS_PER_FILE = 2 * ROW_GROUP  # so that few rows are read for two ranges


def write_block(
    state: State, need: Need, files: list[Path], day: date, database: Database, file: Path
) -> None:
    """Store the sums of settled shards in the form that each of them has."""
    keys = [DAY, *state.heading, *state.keys]
    query = "merge/block_slices" if state.by_slice else "merge/block"
    sums = state.stored_sums(need.is_weighted)
    with database.using(all_days=files):
        batches = _stream_sums(state, query, database, len(files), keys=keys, sums=sums, day=day)
        write_batches(batches, file, ROW_GROUP)


def add_up(state: State, stored: StoredState) -> pl.LazyFrame:
    """One source's sums over all shards. They lie in scratch space, so they may be many."""
    query = "merge/add_up_slices" if state.by_slice else "merge/add_up"
    keys = (
        [*state.heading, *state.keys] if state.by_slice else ["source", *state.heading, *state.keys]
    )
    windows = stored.windows.clear() if state.by_day else stored.windows
    sums, file = state.stored_sums(stored.is_weighted), stored.new_file()
    with stored.reading(windows=windows) as database:
        batches = _stream_sums(
            state, query, database, len(stored.files), keys=keys, sums=sums, source=stored.source
        )
        write_batches((batch.cast({pl.selectors.decimal(): pl.Float64}) for batch in batches), file)
    rows = scan_file(file).rename({"source": state.source_column})
    if stored.is_weighted:
        return rows
    return rows.with_columns(
        pl.col(plain).cast(pl.Float64).alias(name) for name, plain in state.weighted_sums.items()
    )


def _stream_sums(
    state: State, query: str, database: Database, files: int, **values: Any
) -> Iterator[pl.DataFrame]:
    for bounds in _plan_ranges(database, files) if state.by_slice else [{}]:
        for batch in database.stream(query, BATCH_ROWS, **values, **bounds):
            yield batch.cast({SUM_OF_INTEGERS: pl.Int64})


def _plan_ranges(database: Database, files: int) -> list[dict[str, str | None]]:
    """Ranges of slice values to add up one after the other, to keep DuckDB's table small.

    A file's rows for one range lie together, so each range reads only some of its row groups.
    """
    sizes = database.read("merge/slice_sizes")
    most_rows = _RANGE_ROWS_PER_FILE * max(16, files)
    name, value = pl.col("slice"), pl.col("slice_value")
    bounds = {
        "first_slice": name.min(),
        "last_slice": name.max(),
        "first_value": value.min(),
        "last_value": value.max(),
    }
    if sizes["stored_rows"].sum() <= most_rows:
        return sizes.select(**bounds).to_dicts()
    number = pl.col("stored_rows").cum_sum() // most_rows
    ranges = sizes.group_by(name, number, maintain_order=True).agg(**bounds)
    return ranges.select(list(bounds)).to_dicts()
