"""The tables of shifts and incidents, and the finding `shift`, which tells the open incidents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.days import BASELINE_DAYS, TESTED_DAYS, Days
from tagscore.inputs.inputs import Inputs
from tagscore.results import columns
from tagscore.results.checks.finding import Finding
from tagscore.results.columns import DATE, FLAG, NUMBER, TEXT, WHOLE, Columns
from tagscore.results.incidents.earlier import LastSearch
from tagscore.results.incidents.incident import Incident, Status
from tagscore.results.incidents.monitor import STORED, DailySums, Monitor, Night
from tagscore.results.incidents.words import Teller
from tagscore.results.shifts.search import last_day_of
from tagscore.results.shifts.shift import Shift, separate_echoes
from tagscore.results.shifts.symptoms import Symptoms
from tagscore.results.shifts.words import Wording
from tagscore.results.table import Table, derived_from
from tagscore.results.words import count
from tagscore.runtime.run import Run
from tagscore.states.catalog import DAILY_SHAPES, DAILY_SIZES, DAILY_TAGS, TOPIC_COUNTS
from tagscore.states.merge.totals import Totals

_MOST_TOLD = 3  # of a model's new incidents, and of its older ones


@derived_from(Config, Inputs, LastSearch, DAILY_TAGS, DAILY_SIZES, DAILY_SHAPES, TOPIC_COUNTS)
def tonight(config: Config, inputs: Inputs, last: LastSearch, *sums: pl.LazyFrame) -> Night:
    monitor = Monitor(config, inputs.calendar, inputs.vocabulary, DailySums(*sums))
    return monitor.watch(last.incidents)


@derived_from(Config, Totals, DAILY_SHAPES)
def _teller(config: Config, totals: Totals, shapes: pl.LazyFrame) -> Teller:
    return Teller(config, dict(totals.vocabulary.drop_nulls().rows()), Symptoms(shapes))


def _list_shifts(inputs: Inputs, night: Night | None, teller: Teller) -> pl.DataFrame | None:
    if night is None:
        return None
    rows = []
    for model in teller.config.predictions:
        recent = [
            shift
            for shift in night.shifts
            if shift.model == model
            and (last_day_of(shift.measure, inputs.calendar) - shift.day).days < TESTED_DAYS
        ]
        causes, echoes = separate_echoes(_latest_of_each(recent))
        for position, shift in enumerate([*causes, *echoes], 1):
            day, name = shift.series.on(shift.day), teller.topic_names.get(shift.scope.topic or "")
            wording = Wording(shift.scope, day, shift.usual, name, teller.config.weight is not None)
            rows.append(
                {"model": model, "day": shift.day, **shift.scope._asdict(), "topic_name": name}
                | {"signal": shift.signal.value, "value": shift.value, "usual": shift.usual}
                | {"articles": round(day.articles.sum()), "strength": shift.strength}
                | {"position": position, "is_echo": position > len(causes)}
                | {"message": wording.in_full(shift.day)}
            )
    return pl.DataFrame(rows, SHIFTS.schema)


def _latest_of_each(shifts: list[Shift]) -> Iterator[Shift]:
    """Of a scope and signal. It has the deviance of all of its days, which tells how it fits."""
    by_scope = defaultdict(list)
    for shift in sorted(shifts, key=lambda shift: shift.day):
        by_scope[shift.scope, shift.signal].append(shift)
    for days in by_scope.values():
        yield replace(days[-1], deviance=sum(shift.deviance for shift in days))


SHIFTS = Table(
    name="shifts",
    key={
        **columns.MODEL,
        "day": (DATE, "Its latest among the last three judged days; for `tagging`, watched ones."),
        **columns.SLICE,
        "topic": (TEXT, "Null for all topics at once."),
        "signal": (TEXT, "`precision`, `recall` or `tagging`, which is tags per article."),
    },
    values={
        "value": (NUMBER, "The signal on that day."),
        "usual": (NUMBER, "The signal over the 28 days that end a week earlier."),
        "articles": (WHOLE, "Those of that day and slice value."),
        "strength": (NUMBER, "How far the value is from the usual one, in standard deviations."),
        "position": (WHOLE, "1 for the model's likeliest cause. Echoes come after all causes."),
        "message": (TEXT, "The shift in words."),
        "is_echo": (FLAG, "Whether a shift with a lower `position` explains it."),
        **columns.TOPIC_NAME,
    },
    nullable_keys=("topic",),
    reads=(Inputs, tonight, _teller),
    derive=_list_shifts,
)

_KEY: Columns = {
    "model": (TEXT, "Null for `volume`."),
    **columns.SLICE,
    "topic": (TEXT, "Null for all topics at once."),
    "signal": (TEXT, "`precision`, `recall`, `tagging`, `volume` or `slide`."),
    "first_day": (DATE, "On which the fault began."),
    "measure": (
        TEXT,
        "`precision`, `recall`, `tags` per article, `articles` per day, or their share with "
        "`truth`.",
    ),
}


def _key_of(incident: Incident) -> dict[str, Any]:
    return {
        "model": incident.model,
        **incident.scope._asdict(),
        "signal": incident.signal.value,
        "first_day": incident.first_day,
        "measure": incident.measure.value,
    }


def as_row(incident: Incident) -> dict[str, Any]:
    """All that a later night needs of it."""
    values = {name: getattr(incident, name) for name in STORED}
    grounds = incident.grounds and incident.grounds.value
    return _key_of(incident) | values | {"status": incident.status.value, "grounds": grounds}


@derived_from(tonight, _teller)
def _all_incidents(night: Night | None, teller: Teller) -> pl.DataFrame:
    rows = []
    for incident in night.incidents if night else ():
        row = as_row(incident) | {"topic_name": teller.topic_names.get(incident.scope.topic or "")}
        rows.append(row | {"fault": teller.fault(incident), "message": teller.in_full(incident)})
    return pl.DataFrame(rows, INCIDENTS.schema)


def _current(run: Run, incidents: pl.DataFrame) -> pl.DataFrame:
    return incidents.filter(pl.col("ended_on").fill_null(run.as_of) == run.as_of)


def _earlier(run: Run, incidents: pl.DataFrame) -> pl.DataFrame:
    return incidents.filter(pl.col("ended_on") < run.as_of)


INCIDENTS = Table(
    name="incidents",
    key=_KEY,
    values={
        "status": (TEXT, "`open`, `recovered` or `accepted`."),
        "last_day": (DATE, "The last on which the fault was seen."),
        "usual": (NUMBER, "The measure before the fault. It stays as it was when this opened."),
        "value": (NUMBER, "The measure over the fault's last days, seven at most."),
        **columns.TOPIC_NAME,
        "message": (TEXT, "The fault in words, with when it began and how it ended."),
        "fault": (TEXT, "The first part of that alone."),
        "opened_on": (DATE, "The date of the run that found it."),
        "ended_on": (DATE, "The date of the run that ended it; null while it is open."),
        "grounds": (TEXT, "If it is accepted: `accept_incidents_until`, `news` or `retired`."),
    },
    nullable_keys=("model", "topic"),
    reads=(Run, _all_incidents),
    derive=_current,
)
EARLIER_INCIDENTS = replace(INCIDENTS, name="earlier_incidents", derive=_earlier)


def _list_days(run: Run, night: Night | None, last: LastSearch) -> pl.DataFrame | None:
    """Days that this run has not counted apart come from the run before."""
    if night is None:
        return None
    current = [each for each in night.incidents if each.ended_on in (None, run.as_of)]
    rows = []
    for incident in current:
        series = incident.series.within(Days(incident.first_day - timedelta(days=BASELINE_DAYS)))
        for day in series.days:
            of_day = series.on(day)
            values = {"value": of_day.value, "articles": round(of_day.articles.sum())}
            rows.append(_key_of(incident) | {"day": day} | values)
    names = [*INCIDENT_DAYS.key, *INCIDENT_DAYS.values]
    days = pl.DataFrame(rows, INCIDENT_DAYS.schema).select(names)
    if last.days is not None:
        keys = pl.DataFrame(list(map(_key_of, current)), INCIDENTS.schema)
        older = last.days.select(names).join(keys, on=list(_KEY), how="semi", nulls_equal=True)
        days = pl.concat([older, days]).unique(list(INCIDENT_DAYS.key), keep="last")
    return days.sort(list(INCIDENT_DAYS.key))


INCIDENT_DAYS = Table(
    name="incident_days",
    key=_KEY | {"day": (DATE, "From four weeks before `first_day`, as far as it has a value.")},
    values={
        "value": (NUMBER, "The measure on that day."),
        "articles": (WHOLE, "Those of that day and slice value."),
    },
    nullable_keys=INCIDENTS.nullable_keys,
    reads=(Run, tonight, LastSearch),
    derive=_list_days,
)


@derived_from(Run, tonight, _teller)
def shift_findings(run: Run, night: Night | None, teller: Teller) -> Iterator[Finding]:
    by_model = defaultdict(list)
    for incident in night.incidents if night else ():
        if incident.status == Status.OPEN:
            by_model[incident.model].append(incident)
    for model, incidents in by_model.items():
        new = [teller.in_full(each) for each in incidents if each.opened_on == run.as_of]
        older = [teller.in_a_line(each) for each in incidents if each.opened_on < run.as_of]
        openings = (
            (f"{model} has shifted:", f"Still open for {model}:")
            if model
            else ("The input has shifted:", "Still open:")
        )
        sentences = [
            f"{opening} {' Also, '.join(told[:_MOST_TOLD])}"
            for opening, told in zip(openings, (new, older), strict=True)
            if told
        ]
        if untold := len(new[_MOST_TOLD:]) + len(older[_MOST_TOLD:]):
            sentences.append(f"The table `incidents` has {count(untold, 'more open one')}.")
        yield Finding(model, "shift", " ".join(sentences))
