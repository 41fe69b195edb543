"""How any `State` is counted for a shard, and added up for a run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import polars as pl

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.runtime.series import spread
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
    tables = {name: getattr(lineup, name) for name in state.reads}
    passes = (
        _roll_up(state, tables, segments, lineup.shard, settings, database)
        for segments in _plan_passes(state, lineup.shard)
    )
    write_batches(chain.from_iterable(passes), file)


def _plan_passes(state: State, shard: NumberedShard) -> list[pl.DataFrame]:
    """For each run of the query: the segments that count, each with its headings.

    Several slices make so many segments that few cells share a segment and a topic. A state by
    topic is therefore quicker to count once for each slice.
    """
    if state.every_article:
        return [shard.segments.select("segment", DAY, "status")]
    if not state.by_slice:
        return [shard.segments.filter(status=COUNTED).select("segment", DAY)]
    if state.topic_keys and shard.slices.height:
        return shard.slices.partition_by("slice")
    return [shard.slices]


def _roll_up(
    state: State,
    tables: dict[str, pl.DataFrame],
    segments: pl.DataFrame,
    shard: NumberedShard,
    settings: Settings,
    database: Database,
) -> Iterator[pl.DataFrame]:
    headings = segments.drop("segment").unique()
    links = segments.join(headings.with_row_index("heading"), headings.columns, nulls_equal=True)
    links = links.select("segment", "heading")
    if headings.height < links.height and links["segment"].is_unique().all():
        tables = {
            name: _join_segments(table, links, shard.segments.height)
            for name, table in tables.items()
        }
        links = links.unique("heading").with_columns(segment="heading")

    values = settings | {"keys": ["heading", *state.keys], "sums": list(state.sums)}
    with database.using(headings=links, **tables):
        for rows in database.stream_nested("states/roll_up", state.query, BATCH_ROWS, **values):
            topics = {key: shard.topic_names.gather(rows[key]) for key in state.topic_keys}
            named = rows.drop("heading").with_columns(**topics).cast({_SUM_OF_INTEGERS: pl.Int64})
            yield headings[rows["heading"]].hstack(named)


def _join_segments(table: pl.DataFrame, links: pl.DataFrame, segments: int) -> pl.DataFrame:
    """The segments under one heading become one, with its number. Those under none become null."""
    if "segment" not in table.columns:
        return table
    heading = spread(links["segment"], links["heading"], segments)
    return table.with_columns(segment=heading.gather(table["segment"]))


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
