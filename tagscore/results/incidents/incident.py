"""The life of one incident: how it opens, what it explains, and when it has recovered."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

import numpy as np

from tagscore.inputs.days import BASELINE_DAYS, Days, baseline_of
from tagscore.metrics.shifts import LEAST_CHANGE, ODD_DAYS
from tagscore.metrics.volume import LEAST_SHARE
from tagscore.results.shifts.scopes import Unusual
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import MOST_ECHO, Scope, Shift, Signal

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
# In logarithms of a likelihood ratio.
_TO_RECOVER = 8
_TO_RELAPSE = 15
_TO_BE_NEWS = 4
_VALUE_DAYS = 7  # the last ones of a fault, which give its value
_STILL_BELOW = 3  # standard deviations
_SHIFTED_AGAIN = 5  # likewise
_FLOOD = 4  # times the usual tags
# A weekend is no relapse of a feed, and one good day is no end of a slide.
_DAYS_TO_RELAPSE = {Signal.VOLUME: 7}
_DAYS_TO_RECOVER = {Signal.SLIDE: 3}


class Status(StrEnum):
    OPEN = "open"
    RECOVERED = "recovered"
    ACCEPTED = "accepted"


class Grounds(StrEnum):
    """On which one is accepted."""

    CONFIG = "accept_incidents_until"
    NEWS = "news"  # truth shares the change
    RETIRED = "retired"  # its model, slice or topic is, or has left the config


@dataclass(frozen=True)
class Incident:
    model: str | None  # None for volume
    scope: Scope
    signal: Signal
    first_day: date
    last_day: date  # on which the fault was seen
    usual: float
    value: float  # while the fault lasts
    series: Series  # as tonight's run has it
    opened_on: date  # the date of a run, as is the next
    ended_on: date | None = None
    status: Status = Status.OPEN
    fault: str = ""  # in words, as the run before had it
    grounds: Grounds | None = None  # if it is accepted

    @property
    def measure(self) -> Measure:
        return self.series.measure

    @property
    def days(self) -> Days:
        """Those that have the fault, or may have."""
        return Days(self.first_day, self.last_day if self.status == Status.RECOVERED else date.max)

    @property
    def unusual(self) -> Unusual:
        """Once a new level is accepted, it is the old one that is no baseline."""
        if self.status == Status.ACCEPTED:
            return Unusual(self.scope, Days(last=self.first_day - _DAY))
        return Unusual(self.scope, self.days)

    def moved(self, days: Days) -> float:
        """About how many tags, or articles, the fault took or added on those days."""
        series = self.series.within(days & self.days)
        at_its_value = replace(series, hits=self.value * series.trials)
        return max(abs(each.moved(self.usual)) for each in (series, at_its_value))

    def accepted(self, grounds: Grounds, as_of: date) -> "Incident":
        return replace(
            self, status=Status.ACCEPTED, grounds=grounds, ended_on=self.ended_on or as_of
        )


def open_incident(shift: Shift, not_before: date, as_of: date) -> Incident:
    """The fault may have begun before the day on which it shows."""
    so_far = shift.series.within(Days(not_before, shift.day))
    first_day, usual = so_far.likeliest_start(shift.usual, shift.value), shift.usual
    baseline = baseline_of(shift.day)
    before = shift.series.within(Days(max(not_before, baseline.first), first_day - _DAY))
    is_further = not shift.skips_incidents and abs(before.value - shift.value) > abs(
        usual - shift.value
    )
    if shift.model and first_day <= baseline.last and is_further:
        usual = before.value  # since the baseline had some of the fault's days
    return Incident(
        *(shift.model, shift.scope, shift.signal, first_day, shift.day),
        usual=usual,
        value=shift.value,
        series=shift.series,
        opened_on=as_of,
    )


def follow(incident: Incident, as_of: date) -> Incident:
    """An open one, as its latest days show it."""
    since = _finished_days(incident.series, as_of).within(Days(incident.first_day))
    mended = since.since_turning(incident.value, incident.usual, _TO_RECOVER)
    if mended is None and incident.measure == Measure.PRECISION:
        mended = _after_its_flood(incident, since)
    if mended and len(mended.trials) >= _DAYS_TO_RECOVER.get(incident.signal, 1):
        if _is_still_below(mended, incident.usual):
            return replace(incident, value=mended.value, last_day=mended.days[-1])
        last_day = max([incident.first_day, *since.within(Days(last=mended.first_day - _DAY)).days])
        return replace(incident, last_day=last_day, status=Status.RECOVERED, ended_on=as_of)

    faulty = since.only(since.evidence(incident.usual, incident.value) > 0)
    if not faulty.days:
        return incident
    latest = faulty.within(Days(faulty.days[-_VALUE_DAYS:][0]))
    return replace(incident, value=latest.value, last_day=latest.days[-1])


def _after_its_flood(incident: Incident, since: Series) -> Series | None:
    """The days since a topic is as rare again as it was. They may have no precision to show."""
    tags = incident.series.trials_per_article
    before = tags.within(Days(last=incident.first_day - _DAY)).value
    during = tags.within(Days(incident.first_day, incident.last_day)).value
    if not during > _FLOOD * before:  # NaN if either has no days
        return None
    calm = since.trials_per_article.since_turning(during, before, _TO_RECOVER)
    return calm and since.within(Days(calm.first_day))


def find_relapse(incident: Incident, as_of: date) -> Incident | None:
    """Of a recovered one. This needs no baseline, which a very long fault leaves none of."""
    was_brief = incident.last_day - incident.first_day < _WEEK
    if incident.signal == Signal.SLIDE or (was_brief and incident.signal == Signal.TAGGING):
        return None  # their own tests still see it, and know more of what is usual
    since = _finished_days(incident.series, as_of).within(Days(incident.last_day + _DAY))
    again = since.since_turning(incident.usual, incident.value, _TO_RELAPSE)
    if again is None or len(again.days) < _DAYS_TO_RELAPSE.get(incident.signal, 1):
        return None
    return Incident(
        *(incident.model, incident.scope, incident.signal, again.days[0], again.days[-1]),
        usual=incident.usual,
        value=again.value,
        series=incident.series,
        opened_on=as_of,
    )


def is_news(incident: Incident, recall: Series) -> bool:
    """Whether truth, which came after a change in tagging, shares it while recall holds."""
    before = Days(incident.first_day - BASELINE_DAYS * _DAY, incident.first_day - _DAY)
    true = recall.trials_per_article
    usual = true.within(before).value
    changed = max(0, usual + incident.value - incident.usual)
    if math.isnan(usual) or changed == usual:
        return False
    shared = true.within(incident.days).since_turning(usual, changed, _TO_BE_NEWS)
    found, usually_found = recall.within(incident.days), recall.within(before).value
    return bool(shared) and not (usually_found > 0 and _is_still_below(found, usually_found))


def _finished_days(series: Series, as_of: date) -> Series:
    """Without the run's own date, if that has only a few of its articles yet."""
    earlier = series.within(Days(last=as_of - _DAY))
    sizes = earlier.articles[earlier.articles > 0]
    usual_size = np.median(sizes) if len(sizes) else 0
    return earlier if series.on(as_of).articles.sum() < LEAST_SHARE * usual_size else series


def _is_still_below(mended: Series, usual: float) -> bool:
    """A fault that is only half mended would be a shift by itself."""
    if not (mended.measure.is_share and mended.value <= (1 - LEAST_CHANGE) * usual):
        return False
    spread = max(each * (1 - each) for each in (usual, mended.value))
    return usual - mended.value > _STILL_BELOW * math.sqrt(spread / mended.size)


def explains(incident: Incident, shift: Shift) -> bool:
    """Whether a shift in a scope that overlaps its own is an echo of it."""
    if incident.measure == Measure.TRUTH and shift.measure == Measure.PRECISION:
        return shift.day in incident.days and incident.status != Status.ACCEPTED
    if incident.model != shift.model or (incident.measure, shift.measure) == (
        Measure.TRUTH,
        Measure.ARTICLES,
    ):
        return False
    if shift.day in incident.days:
        is_small = abs(shift.moved) <= MOST_ECHO * _moved_on(incident, shift.day)
        return (is_small or shift.scope == incident.scope) and not _has_shifted_again(
            shift, incident
        )
    return _is_rebound(shift, incident)


def _moved_on(incident: Incident, day: date) -> float:
    """If that day still awaits its truth, the most on any of the last seven that have it."""
    known = incident.series.within(Days(last=day)).days[-_VALUE_DAYS:]
    days = [day] if day in known else known
    return max((incident.moved(Days(each, each)) for each in days), default=0)


def _has_shifted_again(shift: Shift, incident: Incident) -> bool:
    """Against the scope's own last days within the incident: a second fault beside the first."""
    today, start = shift.series.on(shift.day), max(incident.first_day, shift.day - _WEEK)
    since = shift.series.within(Days(start, shift.day - _DAY))
    further = (today.value - since.value) * math.copysign(1, shift.value - shift.usual)
    if not further > LEAST_CHANGE * shift.usual:  # NaN if there are no such days
        return False
    per_deviance = shift.strength**2 / shift.deviance
    return today.deviance_from(since) * per_deviance >= _SHIFTED_AGAIN**2


def _is_rebound(shift: Shift, incident: Incident) -> bool:
    """If a fault's days are in the baseline, its end looks like a change the other way."""
    in_baseline = incident.series.within(baseline_of(shift.day) & incident.days)
    days = len(in_baseline.days)
    if shift.skips_incidents or days <= ODD_DAYS:
        return False
    moved = in_baseline.moved(incident.usual) / days
    return moved * shift.moved < 0 and abs(shift.moved) <= MOST_ECHO * abs(moved)
