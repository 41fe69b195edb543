"""One night: follows the incidents of the run before, and opens those that they do not explain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import groupby, repeat
from typing import Any, NamedTuple

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.side_tables.vocabulary import Vocabulary
from tagscore.results.incidents.incident import (
    Grounds,
    Incident,
    Status,
    explains,
    find_relapse,
    follow,
    is_news,
    open_incident,
)
from tagscore.results.shifts.scopes import DailyCounts, DayAxis, Unusual, as_keys
from tagscore.results.shifts.search import Search, find_shifts
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import (
    ALL_TAGS,
    MOST_ECHO,
    ByScope,
    Scope,
    Shift,
    Signal,
    separate_echoes,
)
from tagscore.results.shifts.slides import Trend
from tagscore.results.shifts.volume import Volumes, as_missing_truth

Row = dict[str, Any]  # of the table `incidents`
STORED = "last_day", "usual", "value", "opened_on", "ended_on", "fault"  # as they are

_DAY = timedelta(days=1)


class DailySums(NamedTuple):
    """Of the states `daily_tags`, `daily_sizes`, `daily_shapes` and `topic_counts`."""

    tags: pl.LazyFrame
    sizes: pl.LazyFrame
    shapes: pl.LazyFrame
    topic_counts: pl.LazyFrame


@dataclass(frozen=True)
class Night:
    shifts: list[Shift]  # of the models, on all tested days
    incidents: list[Incident]  # with those that ended earlier, as long as they bear on a baseline


class Monitor:
    """For one night."""

    def __init__(
        self, config: Config, calendar: Calendar, vocabulary: Vocabulary | None, sums: DailySums
    ) -> None:
        assert calendar.monitored
        self._config, self._calendar, self._vocabulary = config, calendar, vocabulary
        self._columns = columns = DayAxis(calendar.monitored)
        self._volumes = Volumes(sums.sizes, columns, config, calendar)
        self._counts: dict[str, DailyCounts] = {}
        self._trends: dict[str, Trend] = {}
        last_judged, lifespans = calendar.judged.last, vocabulary.lifespans if vocabulary else None
        for model in config.predictions:
            tags, sizes, shapes, topic_counts = (rows.filter(model=model) for rows in sums)
            self._counts[model] = DailyCounts(
                tags, sizes, columns, last_judged, lifespans, config.is_masked
            )
            self._trends[model] = Trend(shapes, tags, topic_counts, last_judged, lifespans)
        self._incidents: list[Incident] = []

    def watch(self, earlier: list[Row]) -> Night:
        """Missing input may explain a shift, and a shift a slide. So they go in that order."""
        retired = self._take_over(earlier)
        self._look_for_relapses()
        for measure in (Measure.ARTICLES, Measure.TRUTH):
            if self._config.truth or not measure.needs_truth:
                self._open_for(self._volumes.find_shifts(measure, self._unusual(None, measure)))
        searches = [
            Search(model, counts, self._unusual(model)) for model, counts in self._counts.items()
        ]
        shifts = find_shifts(searches, self._calendar)

        # A slide must be sure beside tonight's shifts. If it is, it may in turn explain them.
        without_them = list(self._incidents)
        self._open_for(shifts)
        if slides := [*filter(None, map(self._find_slide, self._config.predictions))]:
            self._incidents = without_them
            for slide in slides:
                self._follow(slide)
            self._open_for(shifts)
        return Night(shifts, self._incidents + retired)

    def _take_over(self, earlier: list[Row]) -> list[Incident]:
        """Returns those that this config cannot follow. They open again if a later one can."""
        retired, first_day = [], self._calendar.first_baseline_day
        for incident in self._restore(earlier):
            if incident.status == Status.RECOVERED:
                if incident.last_day >= first_day:
                    self._incidents.append(incident)
            elif self._is_retired(incident):
                if (incident.ended_on or date.max) >= first_day:
                    retired.append(incident.accepted(Grounds.RETIRED, self._calendar.as_of))
            elif incident.grounds == Grounds.NEWS or (
                incident.grounds and self._is_accepted(incident)
            ):
                changed_until = (
                    incident.last_day if incident.signal == Signal.SLIDE else incident.first_day
                )
                if changed_until >= first_day:
                    self._incidents.append(incident)
            else:
                self._follow(replace(incident, status=Status.OPEN, grounds=None, ended_on=None))
        return retired

    def _look_for_relapses(self) -> None:
        in_order = sorted(self._incidents, key=lambda each: each.first_day)
        for latest in {(each.model, each.scope): each for each in in_order}.values():
            may_relapse = latest.status == Status.RECOVERED and not self._is_retired(latest)
            if may_relapse and (relapse := find_relapse(latest, self._calendar.as_of)):
                self._follow(relapse)

    def _follow(self, incident: Incident) -> Incident:
        """An open one, which its latest days or the config may end at once."""
        as_of = self._calendar.as_of
        incident = follow(incident, as_of)
        if incident.status == Status.OPEN and self._is_accepted(incident):
            incident = incident.accepted(Grounds.CONFIG, as_of)
        elif incident.status == Status.OPEN and incident.signal == Signal.TAGGING:
            [recall] = self._series(incident.model, Signal.RECALL, Measure.RECALL, [incident.scope])
            if is_news(incident, recall):
                incident = incident.accepted(Grounds.NEWS, as_of)
        self._incidents.append(incident)
        return incident

    def _is_accepted(self, incident: Incident) -> bool:
        return incident.first_day <= (self._config.accept_incidents_until or date.min)

    def _restore(self, rows: list[Row]) -> Iterator[Incident]:
        """With tonight's counts of their scopes."""
        groups = defaultdict(list)
        for row in rows:
            groups[row["model"], Signal(row["signal"]), Measure(row["measure"])].append(row)
        for (model, signal, measure), of_group in groups.items():
            scopes = [Scope(row["slice"], row["slice_value"], row["topic"]) for row in of_group]
            if model is None:
                first_days = (row["first_day"] for row in of_group)
                found = list(map(self._volumes.series, scopes, repeat(measure), first_days))
            else:
                found = self._series(model, signal, measure, scopes)
            for row, scope, series in zip(of_group, scopes, found, strict=True):
                stored = {name: row[name] for name in ("first_day", *STORED)}
                stored |= {
                    "status": Status(row["status"]),
                    "grounds": row["grounds"] and Grounds(row["grounds"]),
                }
                yield Incident(model, scope, signal, series=series, **stored)

    def _series(
        self, model: str | None, signal: Signal, measure: Measure, scopes: list[Scope]
    ) -> list[Series]:
        if model not in self._counts:
            return [Series.empty(measure, self._columns.first)] * len(scopes)
        if signal == Signal.SLIDE:
            return [self._trends[model].series(measure)] * len(scopes)
        counts = self._counts[model]
        return [
            counts.series(found, row, measure)
            for keys, found in counts.batches(as_keys(scopes))
            for row in range(keys.height)
        ]

    def _is_retired(self, incident: Incident) -> bool:
        """Whether no run with this config could see it recover."""
        config, model, (name, _, topic) = self._config, incident.model, incident.scope
        period = self._calendar.periods.get(model or "", Days())
        return (
            model not in (None, *config.predictions)
            or not (incident.first_day in period and self._calendar.watched.last in period)
            or name not in (ALL, *config.watched_crosses)
            or (incident.measure.needs_truth and not config.truth)
            or (topic is not None and not self._has_topic(topic))
        )

    def _has_topic(self, topic: str) -> bool:
        if self._config.rename(topic) != topic:
            return False
        if self._vocabulary is None or self._vocabulary.lifespans is None:
            return True
        has_ended = pl.col("until") < self._calendar.watched.last
        return topic not in self._vocabulary.lifespans.filter(has_ended)["topic"]

    def _unusual(self, model: str | None, measure: Measure | None = None) -> list[Unusual]:
        """Absent truth leaves the number of articles as it is. A slide is too slow to leave out."""
        return [
            incident.unusual
            for incident in self._incidents
            if incident.model == model
            and incident.signal != Signal.SLIDE
            and (incident.measure, measure) != (Measure.TRUTH, Measure.ARTICLES)
        ]

    def _open_for(self, shifts: Iterable[Shift]) -> None:
        """Day by day, as if there had been a run each night."""

        def model_and_day(shift: Shift) -> tuple[str, date]:
            return shift.model or "", shift.day

        known = ByScope(self._incidents)
        for _, of_day in groupby(sorted(shifts, key=model_and_day), model_and_day):
            unexplained = [
                shift
                for shift in of_day
                if not any(explains(each, shift) for each in known.overlapping(shift.scope))
            ]
            for cause in _causes_among(unexplained):
                own = [each for each in known.overlapping(cause.scope) if _is_of(each, cause)]
                if (not_before := _first_free_day(own, cause)) is None:
                    continue
                incident = open_incident(cause, not_before, self._calendar.as_of)
                if not self._is_retired(incident):
                    known.add(self._follow(incident))

    def _find_slide(self, model: str) -> Incident | None:
        """A model has one at a time, and one that has already passed is none."""
        calendar, trend = self._calendar, self._trends[model]
        earlier = [
            each for each in self._incidents if (each.model, each.signal) == (model, Signal.SLIDE)
        ]
        is_judged = self._config.truth and calendar.judged.last in calendar.judged_for(model)
        if not is_judged or any(each.status == Status.OPEN for each in earlier):
            return None
        days = Days(self._config.accept_incidents_until or date.min)
        slides = [
            trend.find_slide(
                trend.series(measure).within(days), partial(self._moved, model, measure)
            )
            for measure in (Measure.RECALL, Measure.PRECISION)
        ]
        slide = max(filter(None, slides), key=lambda each: each.strength, default=None)
        if slide is None:
            return None
        last_day = slide.series.days[-1]
        first_day = max([slide.first_day, *(each.last_day + _DAY for each in earlier)])
        incident = Incident(
            *(model, ALL_TAGS, Signal.SLIDE, min(first_day, last_day), last_day),
            usual=slide.usual,
            value=slide.value,
            series=slide.series,
            opened_on=calendar.as_of,
        )
        return incident if follow(incident, calendar.as_of).status == Status.OPEN else None

    def _moved(self, model: str, measure: Measure, days: Days) -> float:
        """At most how many tags the incidents moved on those days.

        Accepted ones need no allowance, since a slide goes by levels from after them.
        """
        moved = 0.0
        for incident in self._incidents:
            if incident.status == Status.ACCEPTED or (incident.days & days).is_empty:
                continue
            if incident.model == model:
                moved += MOST_ECHO * incident.moved(days)
            elif (incident.measure, measure) == (Measure.TRUTH, Measure.PRECISION):
                return float("inf")
        return moved


def _causes_among(shifts: list[Shift]) -> Iterator[Shift]:
    """Of one model and day.

    A flood is followed by its tagging: once it ends, a rare topic has no precision to recover.
    """
    floods = {
        each.scope: each for each in shifts if each.signal == Signal.TAGGING and each.moved > 0
    }
    for cause in separate_echoes(shifts)[0]:
        is_flood = cause.signal == Signal.PRECISION and cause.scope in floods
        yield floods[cause.scope] if is_flood else as_missing_truth(cause)


def _is_of(incident: Incident, shift: Shift) -> bool:
    """A model's scope has one sudden incident at a time, whichever of its signals shift."""
    if incident.signal == Signal.SLIDE:
        return False
    is_same_place = (incident.model, incident.scope) == (shift.model, shift.scope)
    return is_same_place and (shift.model is not None or incident.measure == shift.measure)


def _first_free_day(own: list[Incident], shift: Shift) -> date | None:
    """On which another incident of that scope may begin. None if the shift lies within one."""
    first = date.min
    for incident in own:
        if incident.status == Status.ACCEPTED:
            first = max(first, incident.first_day + _DAY)
        elif shift.day > incident.days.last:
            first = max(first, incident.last_day + _DAY)
        else:
            return None
    return first if first <= shift.day else None
