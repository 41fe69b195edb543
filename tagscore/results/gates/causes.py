"""The likeliest cause of a failed gate: an absent input, else a misread one, else the tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import starmap

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ARTICLES, RECENT, TRUTH, Config
from tagscore.inputs.arrivals import empty_partitions
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import UNLISTED
from tagscore.results.checks.finding import Assessed
from tagscore.results.doubts import only_understates
from tagscore.results.findings import FINDINGS
from tagscore.results.incidents.incident import Status
from tagscore.results.incidents.tables import INCIDENTS
from tagscore.results.shifts.scopes import SCOPE
from tagscore.results.shifts.shift import ALL_TAGS, Scope, Signal
from tagscore.results.shifts.symptoms import Symptoms
from tagscore.results.table import derived_from
from tagscore.results.words import count, day_in_words
from tagscore.states.catalog import DAILY_SHAPES
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

_MISREAD = ("unread_table_log", "unmatched_values", "topics_never_true")  # besides the doubts


@dataclass(frozen=True)
class Causes:
    config: Config
    inputs: Inputs
    totals: Totals
    findings: pl.DataFrame
    incidents: pl.DataFrame
    symptoms: Symptoms | None  # None without dates

    def in_the_inputs(self, model: str, days: Days) -> str | None:
        """For a gate on the articles of those days."""
        sources = [name for name in (model, TRUTH, ARTICLES) if name in self.config.sources]
        for causes in (
            self._missing_partitions(sources, days),
            self._empty_sources(sources, days),
            self._findings(model, days),
        ):
            if cause := next(causes, None):
                return cause
        return None

    def in_the_tags(self, model: str, metric: str, scope: Scope, days: Days) -> str | None:
        """An incident that can have moved a gate's value, or else what became of all articles.

        One that only says that the same tags are worse is the failure in other words.
        """
        is_open = pl.col("status") != Status.RECOVERED
        rows = self.incidents.filter(
            pl.col("model") == model,
            pl.col("first_day") <= days.last,
            is_open | (pl.col("last_day") >= days.first),
        )
        since = days.first
        is_of_all = scope.topic is None and scope.attributes.keys() <= {RECENT}
        for *of, signal, first_day, message in rows[
            *SCOPE, "signal", "first_day", "message"
        ].rows():
            own = Scope(*of)
            if own == ALL_TAGS:
                since, is_of_all = min(since, first_day), True
            elif own.overlaps(scope) and (signal == Signal.TAGGING or _is_narrower(own, scope)):
                return str(message)
        symptom = is_of_all and self.symptoms and self.symptoms.explain(model, metric, days, since)
        return f"{symptom}." if symptom else None

    def _missing_partitions(self, sources: list[str], days: Days) -> Iterator[str]:
        for source in sources:
            missing = self.inputs.missing_partitions.get(source, [])
            if names := [name for name in missing if _may_lie_in(name, days)]:
                yield f"{source} lacks {some(names, 3)}. Rerun when it has arrived."
            if names := empty_partitions(self.inputs.sources[source], self.config.dates, days):
                yield f"{source} has only empty files for {some(names, 3)}. Write them again."

    def _empty_sources(self, sources: list[str], days: Days) -> Iterator[str]:
        """Goes by the last of those days that has articles, whose input is the one to be late."""
        tallies = self.totals.tallies
        watched = tallies.watched(days)
        if not watched.articles:
            yield f"no articles have arrived for {_span(days)}."
            return
        last_day = watched.articles_by_day[DAY][-1]
        latest = watched.within(Days(last_day)) if last_day else watched
        is_sampled = self.config.population == TRUTH and tallies.judged(days).articles > 0
        if is_sampled or days.last > self.inputs.calendar.judged.last:  # then no truth is due
            sources = [source for source in sources if source != TRUTH]
        for source in sources:
            if not latest.total(source, "articles"):
                articles = count(latest.articles, "article")
                articles += f" of {day_in_words(last_day)}" if last_day else ""
                why = self._why_empty(source, last_day)
                yield f"{source} has no rows for the {articles}. {why}"

    def _why_empty(self, source: str, day: date | None) -> str:
        """Rows whose ids match nothing look like none."""
        of_that_day = self.totals.tallies.within(Days(day, day) if day else Days())
        if unlisted := of_that_day.with_status(UNLISTED).total(source, "articles"):
            ids = count(unlisted, "id")
            return f"Its input is late, or has other ids: `articles` lacks {ids} of it."
        return "Its input is late or empty."

    def _findings(self, model: str, days: Days) -> Iterator[str]:
        """Rows that are absent from the archive may all be there on the last days."""
        is_all_days = days.first <= self.inputs.calendar.judged_for(model).first
        about_it = self.findings.filter(pl.col("model").fill_null(model) == model, level="warning")
        for finding in starmap(Assessed, about_it.select(Assessed._fields).rows()):
            is_cause = finding.is_doubt and (is_all_days or not only_understates(finding))
            if is_cause or finding.code in _MISREAD:
                yield finding.message


def _may_lie_in(partition: str, days: Days) -> bool:
    day = re.search(r"\d{4}-\d\d-\d\d", partition)
    return day is None or days.first.isoformat() <= day[0] <= days.last.isoformat()


def _span(days: Days) -> str:
    last = day_in_words(days.last)
    if days.first == date.min:
        return f"the days up to {last}"
    return last if days.first == days.last else f"{day_in_words(days.first)} to {last}"


def _is_narrower(own: Scope, scope: Scope) -> bool:
    return (
        own.topic not in (None, scope.topic) or not own.attributes.keys() <= scope.attributes.keys()
    )


@derived_from(Config, Inputs, Sums, FINDINGS, INCIDENTS)
def likely_causes(
    config: Config, inputs: Inputs, sums: Sums, findings: pl.LazyFrame, incidents: pl.LazyFrame
) -> Causes:
    shapes = sums.rows(DAILY_SHAPES)
    symptoms = None if shapes is None else Symptoms(shapes)
    return Causes(config, inputs, sums.totals, findings.collect(), incidents.collect(), symptoms)
