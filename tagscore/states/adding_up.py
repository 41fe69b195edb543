"""How the stored rows of any `State` are added up: for a block, and for a run."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from tagscore.metrics.jackknife import LOT
from tagscore.runtime.storage import BATCH_ROWS, scan_file, write_batches
from tagscore.sql.database import Database
from tagscore.states.headings import ROW_GROUP, SUM_OF_INTEGERS
from tagscore.states.state import State
from tagscore.states.stored import Need, StoredState

Ranges = list[dict[str, str | None]]  # of slice values, as the bounds that a query takes

_ALL_AT_ONCE: Ranges = [{}]
_RANGE_ROWS_PER_FILE = 2 * ROW_GROUP  # so that few rows are read for two ranges


class Added(NamedTuple):
    """One source's sums over all shards. They lie in scratch space, so they may be many."""

    rows: pl.LazyFrame
    by_lot: pl.LazyFrame | None  # of the slice `all`, if the state serves metrics


def write_block(
    state: State, need: Need, files: list[Path], day: date, database: Database, file: Path
) -> None:
    """Store the sums of settled shards in the form that each of them has."""
    keys, sums = [*state.stored_heading, *state.keys], state.stored_sums(need.is_weighted)
    with database.using(all_days=files):
        query, ranges = "merge/block", _ALL_AT_ONCE
        if state.names_its_slice:
            query, ranges = "merge/block_slices", _plan_ranges(database, len(files))
        batches = _stream_sums(query, ranges, database, keys=keys, sums=sums, day=day)
        write_batches(batches, file, ROW_GROUP, state.stored_heading)


def add_up(state: State, stored: StoredState) -> Added:
    keys = [*state.heading, *state.keys]
    has_windows = state.by_slice and not state.by_day
    with stored.reading(windows=stored.windows if has_windows else stored.windows.clear()):
        if not state.names_its_slice:
            keys = ["source", *keys]
            return Added(_add_up(state, stored, "merge/add_up", keys, _ALL_AT_ONCE), None)
        ranges = _plan_ranges(stored.database, len(stored.files))
        rows = _add_up(state, stored, "merge/add_up_slices", keys, ranges)
        if not state.serves_metrics:
            return Added(rows, None)
        keys = [LOT, *state.keys]
        return Added(rows, _add_up(state, stored, "merge/add_up_lots", keys, _ALL_AT_ONCE))


def _add_up(
    state: State, stored: StoredState, query: str, keys: list[str], ranges: Ranges
) -> pl.LazyFrame:
    """The query's rows, with every weighted sum even in a run without weights."""
    sums, file = state.stored_sums(stored.is_weighted), stored.new_file()
    batches = _stream_sums(
        query, ranges, stored.database, keys=keys, sums=sums, source=stored.source
    )
    as_floats = (batch.cast({pl.selectors.decimal(): pl.Float64}) for batch in batches)
    write_batches(as_floats, file, statistics=state.heading)

    rows = scan_file(file).rename({"source": state.source_column})
    if stored.is_weighted:
        return rows
    return rows.with_columns(
        pl.col(plain).cast(pl.Float64).alias(name) for name, plain in state.weighted_sums.items()
    )


def _stream_sums(
    query: str, ranges: Ranges, database: Database, **values: Any
) -> Iterator[pl.DataFrame]:
    for bounds in ranges:
        for batch in database.stream(query, BATCH_ROWS, **values, **bounds):
            yield batch.cast({SUM_OF_INTEGERS: pl.Int64})


def _plan_ranges(database: Database, files: int) -> Ranges:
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
