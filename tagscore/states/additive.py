"""How any `State` is counted for a shard, and added up for a run."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.runtime.storage import BATCH_ROWS, scan_file, write_batches
from tagscore.shards.lineup import Lineup
from tagscore.shards.numbered import NumberedShard
from tagscore.shards.segments import COUNTED
from tagscore.sql.database import Database
from tagscore.states.state import State
from tagscore.states.stored import Settings, StoredState

_SLICE = ("slice", "slice_value")
_SUM_OF_INTEGERS = pl.Decimal(38, 0)  # as DuckDB hands it over


def count(state: State, lineup: Lineup, settings: Settings, database: Database, file: Path) -> None:
    """Store one row per heading and value of the state's keys.

    A heading is what a stored row has before those keys: a day, and perhaps a slice value. DuckDB
    adds up by the numbers of headings and topics, and their names are put in afterwards.
    """
    segments = _segments(state, lineup.shard)
    headings = segments.drop("segment").unique()
    links = segments.join(headings.with_row_index("heading"), headings.columns, nulls_equal=True)

    def with_names(rows: pl.DataFrame) -> pl.DataFrame:
        topics = {key: lineup.shard.topic_names.gather(rows[key]) for key in state.topic_keys}
        named = rows.drop("heading").with_columns(**topics).cast({_SUM_OF_INTEGERS: pl.Int64})
        return headings[rows["heading"]].hstack(named)

    tables = {name: getattr(lineup, name) for name in state.reads}
    values = settings | {"keys": ["heading", *state.keys], "sums": list(state.sums)}
    with database.using(headings=links.select("segment", "heading"), **tables):
        batches = database.stream_nested("states/roll_up", state.query, BATCH_ROWS, **values)
        write_batches(map(with_names, batches), file)


def _segments(state: State, shard: NumberedShard) -> pl.DataFrame:
    """The segments that count, each with a heading under which it is stored."""
    if state.by_slice:
        return shard.slices
    if state.every_article:
        return shard.segments.select("segment", DAY, "status")
    return shard.segments.filter(status=COUNTED).select("segment", DAY)


def add_up_block(state: State, files: list[Path], database: Database, file: Path) -> None:
    """Store the sums of settled shards in the form that each of them has."""
    keys = [DAY, *_SLICE, *state.keys] if state.by_slice else [DAY, *state.keys]
    with database.using(all_days=files):
        batches = database.stream("merge/block", BATCH_ROWS, keys=keys, sums=list(state.sums))
        write_batches((batch.cast({_SUM_OF_INTEGERS: pl.Int64}) for batch in batches), file)


def add_up(state: State, stored: StoredState) -> pl.LazyFrame:
    """One source's sums over all shards. They lie in scratch space, so they may be many."""
    if state.by_slice:
        query, keys = "merge/add_up_slices", [*_SLICE, *state.keys]
    elif state.every_article:
        query, keys = "merge/add_up", ["source", DAY, "status", *state.keys]
        stored = replace(stored, days=Days())
    else:
        query, keys = "merge/add_up", ["source", *state.keys]
    windows = pl.DataFrame(
        list(stored.days.windows.items()), {"name": pl.String, "first_day": pl.Date}, orient="row"
    )
    values = {"source": stored.source, "keys": keys, "sums": list(state.sums)}
    file = stored.new_file()
    with stored.reading(windows=windows) as database:
        write_batches(map(_without_decimals, database.stream(query, BATCH_ROWS, **values)), file)
    return scan_file(file).rename({"source": state.source_column})


def _without_decimals(sums: pl.DataFrame) -> pl.DataFrame:
    return sums.cast({_SUM_OF_INTEGERS: pl.Int64}).cast({pl.selectors.decimal(): pl.Float64})
