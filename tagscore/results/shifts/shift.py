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


class Cell(NamedTuple):
    """The tags that a shift or a gate is about."""

    slice: str
    slice_value: str | None
    topic: str | None  # None for all of them together

    def overlaps(self, other: "Cell") -> bool:
        own, others = self.attributes, other.attributes
        shares_articles = all(own[name] == others[name] for name in own.keys() & others.keys())
        return shares_articles and (None in (self.topic, other.topic) or self.topic == other.topic)

    @property
    def attributes(self) -> dict[str, str | None]:
        """What its articles have in common."""
        return _take_apart(self.slice, self.slice_value)


ALL_TAGS = Cell(ALL, ALL, None)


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
    cell: Cell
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


class _HasCell(Protocol):
    @property
    def cell(self) -> Cell: ...


T = TypeVar("T", bound=_HasCell)


class ByCell(Generic[T]):
    """Finds what overlaps a cell. One fault may give thousands of shifts."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._by_topic: dict[str | None, list[T]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: T) -> None:
        self._by_topic[item.cell.topic].append(item)

    def overlapping(self, cell: Cell) -> Iterator[T]:
        topics = list(self._by_topic) if cell.topic is None else [None, cell.topic]
        items = chain.from_iterable(self._by_topic.get(topic, ()) for topic in topics)
        return (item for item in items if item.cell.overlaps(cell))


def separate_echoes(shifts: Iterable[Shift]) -> tuple[list[Shift], list[Shift]]:
    """One model's causes and their echoes, each with the likeliest first.

    The cell that fits a fault best has the largest deviance: a wider one dilutes the fault, and a
    narrower one misses part of it.
    """
    causes: list[Shift] = []
    echoes: list[Shift] = []
    by_cell: ByCell[Shift] = ByCell()
    for shift in sorted(shifts, key=_likeliest_first):
        sizes = (abs(cause.moved) for cause in by_cell.overlapping(shift.cell))
        if any(abs(shift.moved) <= MOST_ECHO * size for size in sizes):
            echoes.append(shift)
        else:
            causes.append(shift)
            by_cell.add(shift)
    return causes, echoes


def _likeliest_first(shift: Shift) -> tuple[float, bool, bool, str, str, str, str]:
    """Of cells with the same tags, the one in the slice `all` and with a topic comes first."""
    deviance, cell = float(f"{shift.deviance:.9g}"), shift.cell
    names = cell.slice, cell.slice_value or "", cell.topic or "", shift.signal
    return -deviance, cell.slice != ALL, cell.topic is None, *names
