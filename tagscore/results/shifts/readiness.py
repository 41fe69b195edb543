"""Whether a run could look for shifts at all. If not, no shift does not mean that all is well."""

from collections import defaultdict
from datetime import date, timedelta
from enum import IntEnum, auto
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.days import BASELINE_GAP, TESTED_DAYS, Days, baseline_of
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.metrics.shifts import FEWEST_DAYS
from tagscore.results.table import derived_from
from tagscore.results.words import listed_names
from tagscore.states.merge.totals import Totals

_PAUSES_LOOKED_OVER = 20


class Sight(IntEnum):
    """Of a model's last days, the best first."""

    TESTED = auto()
    YOUNG = auto()  # there are too few earlier days yet
    IDLE = auto()  # they have nothing to test, as is usual for them
    SPARSE = auto()  # too few days have anything, and time will not mend that
    STOPPED = auto()  # they have nothing to test, where they usually have


class Readiness(NamedTuple):
    sights: dict[str, Sight]  # for each model within its period
    note: str | None  # on what was not tested


class _Look(NamedTuple):
    sight: Sight
    reason: str | None = None


@derived_from(Config, Inputs, Totals)
def shift_readiness(config: Config, inputs: Inputs, totals: Totals) -> Readiness:
    if not config.has_shifts:
        return Readiness({}, None)
    calendar, sights = inputs.calendar, {}
    rows = totals.tallies.watched(calendar.watched).rows
    wanted = {"tagging": ("articles", rows, calendar.watched.last)}
    if config.truth:
        labelled = rows.filter(pl.col("articles") > 0, source=TRUTH)
        wanted["recall and precision"] = ("articles with truth", labelled, calendar.judged.last)

    waiting: dict[tuple[str, str], list[str]] = defaultdict(list)  # models, by signals and reason
    for model in config.predictions:
        period = calendar.watched_for(model)
        looks = {
            signals: _look(config, noun, sorted(set(found[DAY])), Days(period.first, last))
            for signals, (noun, found, last) in wanted.items()
            if last in period
        }
        if not looks:
            continue
        seen = [look.sight for look in looks.values()]
        sights[model] = Sight.STOPPED if Sight.STOPPED in seen else min(seen)
        if sights[model] != Sight.TESTED:  # then one reason is enough
            looks = {"": next(look for look in looks.values() if look.sight == sights[model])}
        for signals, look in looks.items():
            if look.reason:
                waiting[signals and f" in {signals}", look.reason].append(model)

    sentences = []
    for (which, reason), models in waiting.items():
        whose = "" if models == list(config.predictions) else f" for {listed_names(models)}"
        sentences.append(f"Shifts{which}{whose} {reason}.")
    return Readiness(sights, " ".join(sentences) or None)


def _look(config: Config, articles: str, all_days: list[date], period: Days) -> _Look:
    """At the end of a period, given all days that have such articles."""
    last = period.last
    days = [day for day in all_days if day <= last]
    steps = [(later - earlier).days for earlier, later in pairwise(days[-_PAUSES_LOOKED_OVER:])]
    if days and (last - days[-1]).days >= TESTED_DAYS:
        is_unusual = (last - days[-1]).days >= max(steps, default=1) - 1 + TESTED_DAYS
        is_accepted = days[-1] < (config.accept_incidents_until or date.min)
        reason = f"were not looked for: there are no {articles} after {days[-1]}"
        return _Look(Sight.STOPPED if is_unusual and not is_accepted else Sight.IDLE, reason)

    days = [day for day in days if day in period]
    tested = [day for day in days if (last - day).days < TESTED_DAYS]
    if any(sum(day in baseline_of(each) for day in days) >= FEWEST_DAYS for each in tested):
        return _Look(Sight.TESTED)
    need = f"they need {FEWEST_DAYS} days of {articles} in the four weeks that end a week before"
    if steps and median(steps) >= 2 and days and days[0] <= baseline_of(last).first:
        return _Look(Sight.SPARSE, f"cannot be looked for: {need}")
    days = [day for day in days if day >= baseline_of(last).first]
    days += [last + timedelta(days=ahead + 1) for ahead in range(FEWEST_DAYS)]
    start = days[FEWEST_DAYS - 1] + BASELINE_GAP
    return _Look(Sight.YOUNG, f"begin with the articles of {start} at the earliest: {need}")
