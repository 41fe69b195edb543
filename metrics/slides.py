"""Whether a share lies below an earlier level of its own. docs/shifts.md explains the method."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagscore.metrics.shifts import LEAST_CHANGE, Places, Values, ratio, usual_square

LEAST_SLIDE = 0.015
LEAST_STRENGTH = 4  # in standard deviations
_WINDOWS = (3, 7, 14, 28)  # the last days
_LEVEL_DAYS = 28
_LEVELS = 13  # one before the other, for a year
_FEWEST_DAYS = 4  # with trials in a level, as weekly audits have
_SHORTEST_LEVEL = 14  # from the first of those to the last
_FEWEST_OF_A_WEEKDAY = 2
_WEEK = 7


class Fall(NamedTuple):
    days: int  # the last ones, which have the `value`
    level_start: int  # the place of the first of the days that have the `usual` one
    value: float
    usual: float
    size: float  # against the same weekdays
    error: float  # its standard error

    def is_sure(self, explained: float = 0) -> bool:
        return self.size - explained >= max(LEAST_SLIDE, LEAST_STRENGTH * self.error)


def find_falls(hits: Values, trials: Values) -> Iterator[Fall]:
    """From counts by day: each window of last days that lies surely below an earlier level."""
    has_trials = np.flatnonzero(trials)
    for days in _WINDOWS:
        last = has_trials[has_trials >= len(trials) - days]
        if not len(last):
            continue
        end = len(trials) - max(days, _WEEK)
        for start in range(end - _LEVEL_DAYS, end - _LEVELS * _LEVEL_DAYS - 1, -_LEVEL_DAYS):
            level = has_trials[(start <= has_trials) & (has_trials < start + _LEVEL_DAYS)]
            if len(level) < _FEWEST_DAYS or level[-1] - level[0] + 1 < _SHORTEST_LEVEL:
                continue
            fall = _compare(hits, trials, level, last, days)
            has_lasted = len(last) >= _WINDOWS[0]  # a weekly audit's one day must show much
            if fall and fall.is_sure() and (has_lasted or fall.size >= LEAST_CHANGE * fall.usual):
                yield fall


def _compare(hits: Values, trials: Values, level: Places, last: Places, days: int) -> Fall | None:
    """None if one bad day makes the fall."""
    group = np.arange(len(trials)) % _WEEK
    times = np.bincount(group[level], minlength=_WEEK)
    if times[group[[*level, *last]]].min() < _FEWEST_OF_A_WEEKDAY:
        group[:] = 0  # there are too few days to tell weekdays apart

    def by_group(counts: Values, places: Places) -> Values:
        return np.bincount(group[places], counts[places], _WEEK).astype(float)

    level_trials = by_group(trials, level)
    expected = ratio(by_group(hits, level), level_trials)[group]
    below = expected - ratio(hits, trials)
    size = float(np.average(below[last], weights=trials[last]))
    if np.median(below[last]) < size / 2:
        return None

    usual, value = (float(hits[each].sum() / trials[each].sum()) for each in (level, last))
    of_a_trial = max(each * (1 - each) for each in (usual, value))
    shares = by_group(trials, last) / trials[last].sum()
    by_chance = of_a_trial * (1 / trials[last].sum() + ratio(shares**2, level_trials).sum())

    # What a level's days vary beyond chance may last as long as news does: about a week.
    squares, groups = (below**2 * trials)[None, level], len(set(group[level]))
    [spread] = usual_square(squares, np.ones_like(squares, bool), fitted=groups)
    of_a_day = max(0, spread - of_a_trial) / trials[level].mean()
    by_news = of_a_day * (min(1, _WEEK / days) + _WEEK / _LEVEL_DAYS)
    return Fall(days, int(level[0]), value, usual, size, math.sqrt(by_chance + by_news))
