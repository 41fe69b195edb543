"""Whether one value keeps a gate's bounds, and the words for that."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from tagscore.configs.model import Gate
from tagscore.results.words import count

_ROUNDING = 1e-12


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NO_HISTORY = "no_history"  # for `max_drop`; any `min` and `max` are kept
    NOT_JUDGED = "not_judged"  # under `min_articles`, or outside a model's period


class Reading(NamedTuple):
    """A metric's value for one model and slice value, and the articles that it rests on."""

    value: float | None = None
    articles: int | None = None

    def has_fewer_than(self, articles: int) -> bool:
        return self.articles is not None and self.articles < articles


@dataclass(frozen=True)
class Drop:
    """What `max_drop` is measured from."""

    origin: float | None
    higher_is_better: bool
    from_history: bool  # else from another model


class Verdict(NamedTuple):
    status: Status
    bound: float | None  # the one that was broken, or else the nearest
    words: str


@dataclass(frozen=True)
class _Bound:
    limit: float
    is_lower: bool
    words: str

    def margin(self, value: float) -> float:
        """How far within the bound the value lies. Negative if it lies beyond."""
        return value - self.limit if self.is_lower else self.limit - value


def judge(gate: Gate, reading: Reading, drop: Drop | None) -> Verdict:
    """Without `drop`, only the gate's `min` and `max` apply."""
    bounds = _bounds(gate, drop)
    first_limit = bounds[0].limit if bounds else None
    if reading.has_fewer_than(gate.min_articles):
        words = f"is not judged: it rests on {count(reading.articles or 0, 'article')}"
        return Verdict(Status.NOT_JUDGED, first_limit, words)
    if reading.value is None:
        words = f"has no value to hold against {bounds[0].words}" if bounds else "has no value"
        return Verdict(Status.FAILED, first_limit, words)

    verdict = _hold_against(bounds, reading.value)
    if drop is None or drop.origin is not None:
        return verdict
    if not drop.from_history:
        words = f"cannot be compared: {gate.against} has no value"
        return Verdict(Status.FAILED, first_limit, words)
    status = Status.FAILED if verdict.status == Status.FAILED else Status.NO_HISTORY
    words = f"{verdict.words}; there is no history to compare with yet"
    return Verdict(status, verdict.bound, words)


def _bounds(gate: Gate, drop: Drop | None) -> list[_Bound]:
    bounds = []
    if gate.min is not None:
        bounds.append(_Bound(gate.min, is_lower=True, words=f"the minimum {gate.min:g}"))
    if gate.max is not None:
        bounds.append(_Bound(gate.max, is_lower=False, words=f"the maximum {gate.max:g}"))
    if drop and drop.origin is not None and gate.max_drop is not None:
        change = -gate.max_drop if drop.higher_is_better else gate.max_drop
        limit = drop.origin + change
        basis = f"{gate.against} {drop.origin:.6g}, max_drop {gate.max_drop:g}"
        words = f"the bound {limit:.6g} ({basis})"
        bounds.append(_Bound(limit, is_lower=drop.higher_is_better, words=words))
    return bounds


def _hold_against(bounds: list[_Bound], value: float) -> Verdict:
    if not bounds:
        return Verdict(Status.PASSED, None, f"is {value:.6g}")
    nearest = min(bounds, key=lambda bound: bound.margin(value))
    if nearest.margin(value) >= -_ROUNDING * abs(nearest.limit):
        return Verdict(Status.PASSED, nearest.limit, f"is {value:.6g}, within {nearest.words}")
    side = "below" if nearest.is_lower else "above"
    return Verdict(Status.FAILED, nearest.limit, f"is {value:.6g}, {side} {nearest.words}")
