"""What `tagscore explain` found, as data and in words."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, NamedTuple

import yaml

from tagscore.configs.model import Config
from tagscore.configs.slices import SliceColumn, slice_name
from tagscore.drilldown.columns import Choice, Searched
from tagscore.drilldown.groups import Condition
from tagscore.drilldown.one_pass import Exported, Inquiry
from tagscore.drilldown.search import MOST_GROUPS, SMALLEST_LOSS, Found, Outcome
from tagscore.inputs.days import Days
from tagscore.metrics.intervals import FEWEST_ARTICLES
from tagscore.outputs.summary.formats import as_markdown, as_text
from tagscore.outputs.summary.parts import Note, Section, Summary
from tagscore.results.words import count, listed, listed_names, number

Row = dict[str, Any]


class Subject(NamedTuple):
    """Of one search."""

    model: str
    compared_to: str | None  # None for the model on its own


@dataclass(frozen=True, repr=False)
class Explanation:
    """The kinds of article on which a model is weak, or loses to the reference.

    Printed, or in a notebook, it says so in words.

    Attributes:
        groups: The strongest first. Each is a dict of model, compared_to, conditions, articles,
            value and rest, which docs/drilldown.md describes.
        doubts: What says that the numbers probably do not mean what they say.
    """

    groups: list[Row]
    doubts: list[str]
    _summary: Summary = field(compare=False)

    def __repr__(self) -> str:
        return as_text(self._summary)

    def _repr_markdown_(self) -> str:
        return as_markdown(self._summary)


def summary_of(explanation: Explanation) -> Summary:
    return explanation._summary


def describe(
    inquiry: Inquiry,
    days: Days,
    choice: Choice,
    exported: Exported,
    results: dict[Subject, Outcome],
) -> Explanation:
    config = inquiry.config
    named = [
        _Named(subject, each, choice.searched, config)
        for subject, outcome in results.items()
        for each in outcome.found
    ]
    named.sort(key=lambda each: -each.found.strength)
    doubts = [doubt.message for doubt in exported.doubts.findings]
    losses, weaknesses = (
        [note for subject in subjects for note in _notes(subject, named, results)]
        for subjects in (
            [Subject(model, config.reference) for model in config.compared_models],
            [Subject(model, None) for model in config.predictions],
        )
    )
    sections = [
        Section("In doubt", [Note("warning", doubt) for doubt in doubts]),
        Section("These numbers may mislead", [Note("warning", each) for each in exported.warnings]),
        Section(f"Where a model loses to {config.reference}", losses),
        Section("Where a model is weak", weaknesses),
    ]
    summary = Summary(
        title=f"{config.name}, as of {inquiry.run.as_of}",
        headline=_headline(named, exported, tested=any(each.tests for each in results.values())),
        scope=_scope(config, days, choice, exported.totals.articles),
        sections=[section for section in sections if section.notes],
        grids=[],
        remarks=Section("", []),
        failures=[],
    )
    return Explanation([each.as_row() for each in named], doubts, summary)


def _headline(named: list["_Named"], exported: Exported, tested: bool) -> Note:
    words = "There are too few articles to search"
    if kinds := len({each.found.group for each in named}):
        words = f"{count(kinds, 'kind')} of article {'stands' if kinds == 1 else 'stand'} out"
    elif tested:
        words = "No kind of article stands out from the others"
    if exported.doubts.findings:
        return Note("warning", f"{words}, but the numbers are in doubt.")
    if exported.warnings:
        return Note("warning", f"{words}, but the inputs need a look.")
    return Note("warning" if named else "info", f"{words}.")


def _scope(config: Config, days: Days, choice: Choice, articles: int) -> list[str]:
    span = "" if days.first == date.min else f" from {days.first}"
    span += "" if days.last == date.max else f" up to {days.last}"
    names = list(dict.fromkeys(each.column.column for each in choice.searched))
    lines = [
        f"Searched {count(articles, 'judged article')}{span}, "
        f"{'weighted' if config.weight else 'unweighted'}, by {listed_names(names)}"
        f"{', alone and in pairs' if len(names) > 1 else ''}.",
        f"A group is named if it has {FEWEST_ARTICLES} articles or more, and falls short by at "
        f"least {SMALLEST_LOSS} in F1, beyond noise.",
    ]
    if choice.passed_over:
        reasons = [f"{name} ({why})" for name, why in choice.passed_over.items()]
        lines.append(f"Passed over: {listed(reasons)}.")
    if not config.cluster:
        lines.append(
            "It takes articles to be independent. If some are copies, set `articles.cluster`."
        )
    return lines


def _notes(subject: Subject, named: list["_Named"], results: dict[Subject, Outcome]) -> list[Note]:
    model, reference = subject
    if subject not in results:
        return [
            Note("warning", f"{model} is not compared with {reference} while there is a doubt.")
        ]
    notes = [Note("warning", each.in_words()) for each in named if each.subject == subject]
    if len(notes) == MOST_GROUPS:
        notes.append(
            Note("info", f"The search stops at {MOST_GROUPS} groups, so there may be more.")
        )
    if notes:
        return notes
    whole, tests = results[subject].whole, results[subject].tests
    if not tests:
        return [Note("info", f"{model} has too few articles for any group to be tested.")]
    f1, groups = number(float(whole.f1)), count(tests, "group")
    if reference is None:
        has_losses = any(each.subject.model == model for each in named)
        start = "Apart from where it loses, it" if has_losses else "It"
        return [Note("info", f"{model} has F1 {f1}. {start} is not shown weak on any of {groups}.")]
    overall = f"{model} has F1 {f1} against {reference}'s {number(float(whole.reference_f1))}"
    if whole.value < 0:
        return [Note("info", f"{overall}. It is not shown further behind on any of {groups}.")]
    return [Note("info", f"{overall}. It is not shown to lose on any of {groups}.")]


@dataclass(frozen=True)
class _Named:
    """A group that was found."""

    subject: Subject
    found: Found
    searched: list[Searched]
    config: Config

    @property
    def _conditions(self) -> list[Row]:
        """Values come before ranges."""
        in_order = sorted(self.found.group, key=lambda condition: condition.is_range)
        return [_condition(each, self.searched[each.column]) for each in in_order]

    def as_row(self) -> Row:
        inside, outside = self.found.inside, self.found.outside
        return self.subject._asdict() | {
            "conditions": self._conditions,
            "articles": round(float(inside.articles)),
            "value": float(inside.value),
            "rest": float(outside.value),
        }

    def in_words(self) -> str:
        (model, reference), inside = self.subject, self.found.inside
        kind = f"articles with {' and '.join(map(_condition_in_words, self._conditions))}"
        f1, size = number(float(inside.f1)), count(round(float(inside.articles)), "article")
        if reference:
            against = f"{reference}'s {number(float(inside.reference_f1))}"
        else:
            against = f"{number(float(self.found.outside.f1))} on the others"
        verb = "loses" if reference else "is weak"
        return f"{model} {verb} on {kind}: F1 {f1} against {against}, on {size}. {self._watching()}"

    def _watching(self) -> str:
        """Days that have passed need no slice."""
        columns = [
            each for each in map(self._slice_column, self._conditions) if not each.is_by_date
        ]
        if not columns:
            return "With `dates`, the gate `{finding: shift}` watches for such days."
        name = slice_name(columns)
        if self.config.crosses.get(name) == columns:
            return f'The slice "{name}" watches it every night.'
        items = [_as_yaml(column) for column in columns]
        line = items[0] if len(items) == 1 else f"[{', '.join(items)}]"
        if name in self.config.crosses:
            return f'To watch it every night, change the slice "{name}" to `{line}`.'
        return f"To watch it every night, add to `slices`: `{line}`"

    def _slice_column(self, condition: Row) -> SliceColumn:
        """Any edge will do to tell the articles without a number from the others."""
        name = condition["column"]
        edges = [condition[end] for end in ("from", "to") if condition.get(end) is not None]
        bins = next(each.column.bins for each in self.searched if each.column.column == name)
        return SliceColumn(column=name, bins=bins and (edges or [bins[len(bins) // 2]]))


def _condition(condition: Condition, searched: Searched) -> Row:
    """A range has its `from`, and not its `to`. An open end is None."""
    column = searched.column
    if not (condition.is_range and column.bins):
        return {"column": column.column, "value": [None, *searched.values][condition.start]}
    edges = [None, *map(_plain, column.bins), None]
    return {
        "column": column.column,
        "from": edges[condition.start - 1],
        "to": edges[condition.end - 1],
    }


def _plain(edge: float | date) -> float | date:
    return int(edge) if isinstance(edge, float) and edge.is_integer() else edge


def _condition_in_words(condition: Row) -> str:
    name, first, end = condition["column"], condition.get("from"), condition.get("to")
    if "value" in condition:
        return f"no {name}" if condition["value"] is None else f"{name} {condition['value']}"
    if isinstance(end, date):
        last = end - timedelta(days=1)
        if first is None:
            return f"{name} up to {last}"
        return f"{name} {last}" if first == last else f"{name} from {first} to {last}"
    if isinstance(first, date):
        return f"{name} from {first} on"
    if first is None:
        return f"{name} under {end:,}"
    return (
        f"{name} of {first:,} or more" if end is None else f"{name} from {first:,} to under {end:,}"
    )


def _as_yaml(column: SliceColumn) -> str:
    given: Any = column.column
    if column.bins:
        given = {"column": column.column, "bins": list(map(_plain, column.bins))}
    text: str = yaml.safe_dump(
        [given], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**9
    )
    return text.strip()[1:-1]
