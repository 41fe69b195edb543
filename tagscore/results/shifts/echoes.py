"""One fault shows in many cells: a topic lost in one language is rarer on every desk too."""

import re
from typing import NamedTuple

from tagscore.configs.model import ALL
from tagscore.results.shifts.search import Shift

_MOST_ECHO = 2  # an echo moves at most this many times the tags that its cause does


class Scope(NamedTuple):
    """The tags that a shift or a gate is about."""

    slice: str
    slice_value: str | None
    topic: str | None

    def overlaps(self, other: "Scope") -> bool:
        own, others = self._attributes(), other._attributes()
        shares_articles = all(own[name] == others[name] for name in own.keys() & others.keys())
        return shares_articles and (None in (self.topic, other.topic) or self.topic == other.topic)

    def _attributes(self) -> dict[str, str | None]:
        """What its articles have in common. A cross is taken apart, and its escapes undone."""
        names = self.slice.split("/")
        if len(names) == 1:
            return {self.slice: self.slice_value}
        parts = re.findall(r"((?:\\.|[^/])*)/", f"{self.slice_value}/")
        return dict(zip(names, (re.sub(r"\\(.)", r"\1", part) for part in parts), strict=False))


def separate_echoes(shifts: list[Shift]) -> tuple[list[Shift], list[Shift]]:
    """One model's causes and their echoes, each with the likeliest first.

    The cell that fits a fault best has the largest deviance: a wider one dilutes the fault, and a
    narrower one misses part of it.
    """
    causes: list[Shift] = []
    echoes: list[Shift] = []
    for shift in sorted(shifts, key=_likeliest_first):
        is_echo = any(_explains(cause, shift) for cause in causes)
        (echoes if is_echo else causes).append(shift)
    return causes, echoes


def _likeliest_first(shift: Shift) -> tuple[float, bool, bool, str, str, str, str]:
    """Of cells with the same tags, the one in the slice `all` and with a topic comes first."""
    deviance = float(f"{shift.deviance:.9g}")
    names = shift.slice, shift.slice_value, shift.topic or "", shift.signal
    return -deviance, shift.slice != ALL, shift.topic is None, *names


def _explains(cause: Shift, shift: Shift) -> bool:
    scope, other = (Scope(each.slice, each.slice_value, each.topic) for each in (cause, shift))
    return scope.overlaps(other) and abs(shift.moved) <= _MOST_ECHO * abs(cause.moved)
