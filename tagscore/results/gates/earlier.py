"""What a gate's metric was on earlier dates."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import Config
from tagscore.results.gates.readings import Place, Reading, Readings, read_metric
from tagscore.results.history import History, PastRun

_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


class Earlier(NamedTuple):
    values: dict[Place, list[float]]  # going back in time
    run_ids: set[str]  # that gave any of them


def look_back(
    gate: Gate, config: Config, history: History, places: Iterable[Place], most: int
) -> Earlier:
    """Up to that many values for each place. Reads no more runs than it needs."""
    found = Earlier({place: [] for place in places}, set())
    gaps = dict.fromkeys(found.values, 0)
    wanting, dates = set(found.values), _read_dates(gate, config, history)
    while wanting and (earlier := next(dates, None)):
        run, readings, skipped = earlier
        if gate.history_since and run.as_of < gate.history_since:
            break
        for place in wanting - skipped:
            reading = readings.get(place, Reading())
            if reading.value is None or reading.has_fewer_than(gate.min_articles):
                gaps[place] += 1
            else:
                found.values[place].append(reading.value)
                found.run_ids.add(run.id)
            if len(found.values[place]) == most or gaps[place] > _LONGEST_GAP:
                wanting.remove(place)
    return found


def looking_back(config: Config) -> dict[int, Gate]:
    """The gates that read earlier runs, by their position from 1."""
    gates = enumerate(config.gates, 1)
    return {place: gate for place, gate in gates if gate.earlier_runs and not config.rival(gate)}


def read_ahead(config: Config, history: History) -> None:
    """Read what the gates will, so that the history knows of any damage in it."""
    for gate in looking_back(config).values():
        list(islice(_read_dates(gate, config, history), gate.earlier_runs))


def _read_dates(
    gate: Gate, config: Config, history: History
) -> Iterator[tuple[PastRun, Readings, set[Place]]]:
    return history.read_earlier_dates(
        lambda run: (run, read_metric(gate, config, run.scan), _to_skip(gate, run))
    )


def _to_skip(gate: Gate, run: PastRun) -> set[Place]:
    """Where such a gate was in doubt, or broke a bound.

    One that only lacked history must not lack it for ever.
    """
    broke_a_bound = pl.col("bound").is_not_null() & ~pl.col("passed") & gate.skip_failed
    failed = run.scan("gates").filter(
        pl.col("topic").eq_missing(gate.topic),
        broke_a_bound | pl.col("doubt").is_not_null(),
        metric=gate.metric,
        slice=gate.slice,
    )
    return {Place(*row) for row in failed.select(Place._fields).collect().rows()}
