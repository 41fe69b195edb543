"""How the stored rows of any `State` are added up for a run, and get their names back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, RECENT
from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.matching.slice_values import SLICE_NUMBER, in_window
from tagscore.metrics.jackknife import LOT
from tagscore.runtime.storage import scan_file, write_batches
from tagscore.states.state import State
from tagscore.states.store.counted import StoredState
from tagscore.states.store.sum_files import SumFiles


class Windows(NamedTuple):
    first_days: dict[str, date]  # by the window's name
    crosses: list[str]  # the slices that are crossed with `recent`


class Added(NamedTuple):
    """One source's sums over all shards. They lie in scratch space, so they may be many."""

    rows: pl.LazyFrame
    by_lot: pl.LazyFrame | None  # of the slice `all`, if the state serves metrics


class _Selection(NamedTuple):
    """Some stored slice values over some days, and what they are called then."""

    values: range
    days: Days
    names: pl.DataFrame  # by number, of these values and all others


def add_up(state: State, stored: StoredState, windows: Windows) -> Added:
    files = SumFiles(state, stored)
    names = stored.joint.names["slices"]
    whole = _Selection(_values_of(ALL, names), stored.days, names)
    selections = [whole]
    if state.by_slice:
        selections = list(
            _select(names, stored.days, Windows({}, []) if state.keeps_days else windows)
        )

    heading = [SLICE_NUMBER, DAY, "status"] if state.keeps_days else [SLICE_NUMBER]
    rows = _store(_named_sums(files, [*heading, *state.keys], selections), state, stored)
    if not state.serves_metrics:
        return Added(rows, None)
    return Added(rows, _store(_named_sums(files, [LOT, *state.keys], [whole]), state, stored))


def _values_of(name: str, names: pl.DataFrame) -> range:
    """The numbers of that slice's values."""
    slices = names["slice"]
    return range(bisect_left(slices, name), bisect_right(slices, name))


def _select(names: pl.DataFrame, days: Days, windows: Windows) -> Iterator[_Selection]:
    """All slices, and then those of `recent` windows, which have the rows of the last days.

    The slice `recent` is `all` on those days. A cross with it has only such days, and its values
    name their window.
    """
    slices = names["slice"].unique(maintain_order=True)
    for is_a_cross, neighbours in groupby(slices, lambda name: name in windows.crosses):
        values = [_values_of(name, names) for name in neighbours]
        if not is_a_cross:
            yield _Selection(range(values[0].start, values[-1].stop), days, names)
    for name in (name for name in slices if name == ALL or name in windows.crosses):
        for window, first_day in sorted(windows.first_days.items()):
            renamed = _named_for(window, name, names)
            yield _Selection(_values_of(name, names), days & Days(first=first_day), renamed)


def _named_for(window: str, name: str, names: pl.DataFrame) -> pl.DataFrame:
    """The names, as those of that slice read in the window."""
    if name == ALL:
        return names.with_columns(slice=pl.lit(RECENT), slice_value=pl.lit(window))
    return names.with_columns(in_window(pl.col("slice_value"), window))


def _named_sums(
    files: SumFiles, keys: list[str], selections: list[_Selection]
) -> Iterator[pl.DataFrame]:
    state, topics = files.state, files.joint.names["topics"]["topic"]
    for selection in selections:
        for values in files.ranges(selection.values, selection.days):
            for rows in files.add_up(keys, values, selection.days):
                named = rows.with_columns(**{key: topics[rows[key]] for key in state.topic_keys})
                if state.names_its_slice and SLICE_NUMBER in keys:
                    named = selection.names[rows[SLICE_NUMBER]].hstack(named)
                yield named.drop(SLICE_NUMBER, strict=False)


def _store(batches: Iterator[pl.DataFrame], state: State, stored: StoredState) -> pl.LazyFrame:
    """The rows with their source, and with every weighted sum even in a run without weights."""
    file, source = stored.new_file(), pl.lit(stored.source).alias(state.source_column)
    labelled = (batch.select(source, pl.all()) for batch in batches)
    write_batches(labelled, file, write_statistics=["slice", "slice_value", DAY, "status"])
    if stored.need.is_weighted:
        return scan_file(file)
    weighted = {name: pl.col(plain) for name, (plain, _) in state.weighted_sums.items()}
    return scan_file(file).with_columns(**weighted).cast(dict.fromkeys(weighted, pl.Float64))
