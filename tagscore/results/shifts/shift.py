"""What a shift is, and its echoes: a topic lost in one language is rarer on every desk too."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain
from typing import Generic, NamedTuple, Protocol, TypeVar

from tagscore.configs.model import ALL
from tagscore.results.shifts.series import Measure, Series

MOST_ECHO = 2  # an echo moves at most this many times the tags that its cause does


class Signal(StrEnum):
    RECALL = "recall"
    PRECISION = "precision"
    TAGGING = "tagging"
    VOLUME = "volume"
    SLIDE = "slide"


class Scope(NamedTuple):
    """The tags that a shift or a gate is about."""

    slice: str
    slice_value: str | None
    topic: str | None  # None for all of them together

    def overlaps(self, other: "Scope") -> bool:
        own, others = self.attributes, other.attributes
        shares_articles = all(own[name] == others[name] for name in own.keys() & others.keys())
        return shares_articles and (None in (self.topic, other.topic) or self.topic == other.topic)

    @property
    def attributes(self) -> dict[str, str | None]:
        """What its articles have in common."""
        return _take_apart(self.slice, self.slice_value)


ALL_TAGS = Scope(ALL, ALL, None)


@lru_cache(maxsize=10_000)
def _take_apart(cross: str, value: str | None) -> dict[str, str | None]:
    names = cross.split("/")
    if len(names) == 1:
        return {} if cross == ALL else {cross: value}
    parts = re.findall(r"((?:\\.|[^/])*)/", f"{value}/")
    return dict(zip(names, (re.sub(r"\\(.)", r"\1", part) for part in parts), strict=False))


@dataclass(frozen=True)
class Shift:
    model: str | None  # None for volume
    scope: Scope
    signal: Signal
    day: date
    value: float
    usual: float
    strength: float
    deviance: float
    series: Series
    skips_incidents: bool = False  # whether its baseline left out the days of any
    unexplained: float = 1  # the share of its change that the mix of articles does not explain

    @property
    def measure(self) -> Measure:
        return self.series.measure

    @cached_property
    def moved(self) -> float:
        return self.series.on(self.day).moved(self.usual) * self.unexplained


class _HasScope(Protocol):
    @property
    def scope(self) -> Scope: ...


T = TypeVar("T", bound=_HasScope)


class ByScope(Generic[T]):
    """Finds what overlaps a scope. One fault may give thousands of shifts."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._by_topic: dict[str | None, list[T]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: T) -> None:
        self._by_topic[item.scope.topic].append(item)

    def overlapping(self, scope: Scope) -> Iterator[T]:
        topics = list(self._by_topic) if scope.topic is None else [None, scope.topic]
        items = chain.from_iterable(self._by_topic.get(topic, ()) for topic in topics)
        return (item for item in items if item.scope.overlaps(scope))


def separate_echoes(shifts: Iterable[Shift]) -> tuple[list[Shift], list[Shift]]:
    """One model's causes and their echoes, each with the likeliest first.

    The scope that fits a fault best has the largest deviance: a wider one dilutes the fault, and a
    narrower one misses part of it.
    """
    causes: list[Shift] = []
    echoes: list[Shift] = []
    by_scope: ByScope[Shift] = ByScope()
    for shift in sorted(shifts, key=_likeliest_first):
        sizes = (abs(cause.moved) for cause in by_scope.overlapping(shift.scope))
        if any(abs(shift.moved) <= MOST_ECHO * size for size in sizes):
            echoes.append(shift)
        else:
            causes.append(shift)
            by_scope.add(shift)
    return causes, echoes


def _likeliest_first(shift: Shift) -> tuple[float, bool, bool, str, str, str, str]:
    """Of scopes with the same tags, the one in the slice `all` and with a topic comes first."""
    deviance, scope = float(f"{shift.deviance:.9g}"), shift.scope
    names = scope.slice, scope.slice_value or "", scope.topic or "", shift.signal
    return -deviance, scope.slice != ALL, scope.topic is None, *names
