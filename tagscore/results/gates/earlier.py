"""What a gate's metric was on earlier dates."""

from collections.abc import Iterable

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import Config
from tagscore.results.gates.readings import Place, Reading, read_metric
from tagscore.results.history import History, PastRun

_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


def earlier_values(
    gate: Gate, config: Config, history: History, places: Iterable[Place], most: int
) -> dict[Place, list[float]]:
    """Up to that many for each place, going back in time. Reads no more runs than it needs."""
    values: dict[Place, list[float]] = {place: [] for place in places}
    gaps = dict.fromkeys(values, 0)
    wanting = set(values)
    for run in history.earlier_dates():
        if not wanting or (gate.history_since and run.as_of < gate.history_since):
            break
        readings = read_metric(gate, config, run.scan)
        for place in wanting - _to_skip(gate, run):
            reading = readings.get(place, Reading())
            if reading.value is None or reading.has_fewer_than(gate.min_articles):
                gaps[place] += 1
            else:
                values[place].append(reading.value)
            if len(values[place]) == most or gaps[place] > _LONGEST_GAP:
                wanting.remove(place)
    return values


def _to_skip(gate: Gate, run: PastRun) -> set[Place]:
    """Where such a gate broke a bound. One that only lacked history must not lack it for ever."""
    if not gate.skip_failed:
        return set()
    failed = run.scan("gates").filter(
        pl.col("topic").eq_missing(gate.topic),
        pl.col("bound").is_not_null(),
        passed=False,
        metric=gate.metric,
        slice=gate.slice,
    )
    return {Place(*row) for row in failed.select(Place._fields).collect().rows()}
