"""Whether one value keeps a gate's bounds."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

from tagscore.configs.gates import Gate
from tagscore.results.gates.readings import Reading

_ROUNDING = 1e-12


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NO_HISTORY = "no_history"  # any `min` and `max` are kept
    NOT_JUDGED = "not_judged"


class Lack(Enum):
    """What kept a gate from being judged in full."""

    ARTICLES = auto()  # there are fewer than `min_articles`
    PERIOD = auto()  # a model's period leaves no articles
    VALUE = auto()
    RIVAL = auto()  # the other model has no value
    INTERVAL = auto()
    HISTORY = auto()
    TRUST = auto()  # it would have passed, but for a doubt


class Origin(NamedTuple):
    """What `max_drop` and `min_gain` are measured from."""

    value: float | None
    is_history: bool  # else it is another model's
    noise: float | None = None  # from the two models' difference to its interval's worse end


@dataclass(frozen=True)
class Bound:
    key: Literal["min", "max", "max_drop", "min_gain"]
    limit: float
    is_lower: bool

    def margin(self, value: float) -> float:
        """How far within the bound the value lies. Negative if it lies beyond."""
        return value - self.limit if self.is_lower else self.limit - value

    def admits(self, value: float) -> bool:
        return self.margin(value) >= -_ROUNDING * abs(self.limit)


class Verdict(NamedTuple):
    status: Status
    bound: Bound | None  # the one that was broken, or else the nearest
    lack: Lack | None = None


def judge(gate: Gate, higher_is_better: bool, reading: Reading, origin: Origin | None) -> Verdict:
    """Without an origin, only the gate's `min` and `max` apply."""
    bounds = _bounds(gate, higher_is_better, origin)
    first, value = next(iter(bounds), None), reading.value
    if reading.has_fewer_than(gate.min_articles):
        return Verdict(Status.NOT_JUDGED, first, Lack.ARTICLES)
    if value is None:
        return Verdict(Status.FAILED, first, Lack.VALUE)
    nearest = min(bounds, key=lambda bound: bound.margin(value), default=None)
    if nearest and not nearest.admits(value):
        return Verdict(Status.FAILED, nearest)

    if origin and origin.value is None and origin.is_history:
        if gate.require_history:
            return Verdict(Status.FAILED, None, Lack.HISTORY)
        return Verdict(Status.NO_HISTORY, nearest, Lack.HISTORY)
    if origin and origin.value is None:
        return Verdict(Status.FAILED, first, Lack.RIVAL)
    if origin and origin.noise is None and gate.min_gain is not None:
        return Verdict(Status.FAILED, None, Lack.INTERVAL)
    return Verdict(Status.PASSED, nearest)


def _bounds(gate: Gate, higher_is_better: bool, origin: Origin | None) -> list[Bound]:
    bounds = []
    if gate.min is not None:
        bounds.append(Bound("min", gate.min, is_lower=True))
    if gate.max is not None:
        bounds.append(Bound("max", gate.max, is_lower=False))
    if origin is None or origin.value is None:
        return bounds
    better = 1 if higher_is_better else -1
    if gate.max_drop is not None:
        bounds.append(Bound("max_drop", origin.value - better * gate.max_drop, higher_is_better))
    if gate.min_gain is not None and origin.noise is not None:
        limit = origin.value + better * (gate.min_gain + origin.noise)
        bounds.append(Bound("min_gain", limit, higher_is_better))
    return bounds
