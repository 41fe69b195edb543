"""Judges one gate on a metric, for each model and slice value that it is about."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import ALL, RECENT, Config
from tagscore.inputs.days import Calendar, Days
from tagscore.metrics.sets import VERIFIED_SHARE
from tagscore.results.checks.finding import Assessed
from tagscore.results.checks.unverified import UNVERIFIED_TAGS, unverified_places
from tagscore.results.doubts import Doubts
from tagscore.results.gates.bounds import Lack, Origin, Status, Verdict, judge
from tagscore.results.gates.earlier import look_back
from tagscore.results.gates.readings import Place, Reading, Readings, directions, read_metric
from tagscore.results.history import History
from tagscore.results.scoring import Scored
from tagscore.results.words import percent


@dataclass(frozen=True)
class Check:
    """How a gate came out in one place."""

    place: Place
    reading: Reading
    origin: Origin | None
    verdict: Verdict
    shared_with: str | None  # the rival, if only the articles that both cover were judged
    doubt: Assessed | None = None  # by which it cannot pass


class GateJudge:
    def __init__(
        self,
        gate: Gate,
        config: Config,
        calendar: Calendar,
        scored: Scored,
        comparisons: pl.LazyFrame,
        history: History,
        doubts: Doubts,
    ) -> None:
        assert gate.metric
        self._gate = gate
        self._config = config
        self._calendar = calendar
        self._scored = scored
        self._comparisons = comparisons
        self._history = history
        self._doubts = doubts
        self._rival = config.rival(gate)
        self._higher_is_better = bool(directions(gate, config)[gate.metric])
        self._readings: dict[Scored, Readings] = {}
        self._unverified: dict[Scored, dict[Place, float]] = {}

    def checks(self) -> list[Check]:
        """Where a model's period or its kind leaves nothing to judge, the gate passes it over.

        If that is so for every model but the rival, the gate guards nothing, and fails.
        """
        checks = [self._with_doubt(self._check(place)) for place in self._places]
        judged = [check for check in checks if not self._can_pass_over(check)]
        if not {check.place.model for check in judged} - {self._rival}:
            return checks
        return [_passed_over(check) if self._can_pass_over(check) else check for check in checks]

    def _with_doubt(self, check: Check) -> Check:
        """A model that can only look worse than it is keeps its own bounds all the more."""
        model, verdict = check.place.model, check.verdict
        if self._rival and check.origin:
            doubt = self._doubts.about(model, self._rival)
        elif self._doubts.about(model) and self._is_helped_by_absence(check):
            doubt = self._doubts.about(model)
        else:
            doubt = self._doubts.that_may_flatter(model)
        doubt = doubt or self._unverified_here(check)
        if doubt is None or verdict.status == Status.NOT_JUDGED:
            return check
        if verdict.status != Status.FAILED:
            verdict = Verdict(Status.FAILED, verdict.bound, Lack.TRUST)
        return replace(check, verdict=verdict, doubt=doubt)

    def _unverified_here(self, check: Check) -> Assessed | None:
        """In the gate's own slice value and topic."""
        gate, (model, slice_value) = self._gate, check.place
        if not self._config.is_masked or gate.metric == VERIFIED_SHARE.name:
            return None
        scored = self._scored.shared_by(model, check.shared_with)
        if scored not in self._unverified:
            places = unverified_places(self._config, scored.sums, gate.topic).filter(
                slice=gate.slice
            )
            self._unverified[scored] = {
                Place(*row[:2]): row[2] for row in places.drop("slice").rows()
            }
        for name in (model, self._rival):
            if share := self._unverified[scored].get(Place(name or "", slice_value)):
                words = (
                    f"truth says nothing of {percent(share)} of the tags that {name} gives there"
                )
                return Assessed(name, UNVERIFIED_TAGS, "warning", words, is_doubt=False)
        return None

    def _is_helped_by_absence(self, check: Check) -> bool:
        """Whether predicting nothing would do better, as it may for a cost or for invented tags."""
        gate, (model, slice_value), value = self._gate, check.place, check.reading.value
        may_drop = gate.max_drop is not None
        has_lower = gate.min is not None or (may_drop and self._higher_is_better)
        has_upper = gate.max is not None or (may_drop and not self._higher_is_better)
        if gate.topic is not None:
            return has_upper and str(gate.metric).removeprefix("micro_") != "fn"
        rows = self._scored.metrics.filter(model=model, slice=gate.slice, metric=gate.metric)
        empty = rows.filter(pl.col("slice_value") == slice_value)["empty_baseline"].first()
        if not (isinstance(empty, float) and value is not None):
            return False
        return (has_upper and empty < value) or (has_lower and empty > value)

    def _can_pass_over(self, check: Check) -> bool:
        lack = check.verdict.lack
        return lack == Lack.PERIOD or (lack == Lack.VALUE and check.place.model in self._unable)

    def _check(self, place: Place) -> Check:
        """A rival is met on the articles that both cover. `min` and `max` go by a model's own."""
        gate, rival = self._gate, self._rival
        if self._scored.shared_by(place.model, rival) is self._scored:
            return self._hold(gate, place, None)
        if gate.is_absolute:
            own = self._hold(
                gate.model_copy(update={"max_drop": None, "min_gain": None}), place, None
            )
            if own.verdict.status == Status.FAILED and own.verdict.lack != Lack.PERIOD:
                return own
        return self._hold(gate.model_copy(update={"min": None, "max": None}), place, rival)

    def _hold(self, gate: Gate, place: Place, other: str | None) -> Check:
        """On the articles that the model shares with `other`, or else on all of its own."""
        readings = self._read(self._scored.shared_by(place.model, other))
        reading = readings.get(place, Reading())
        origin = self._origin(readings, place) if gate.is_relative else None
        verdict = judge(gate, self._higher_is_better, reading, origin)
        if self._is_outside_a_period(place, other):
            verdict = Verdict(Status.FAILED, verdict.bound, Lack.PERIOD)
        return Check(place, reading, origin, verdict, other)

    def _is_outside_a_period(self, place: Place, other: str | None) -> bool:
        """Whether the two share no article there, and a period is the cause."""
        model, slice_value = place
        days = self._calendar.judged_for(model, other or model)
        if days == self._calendar.judged:
            return False
        if self._gate.slice == RECENT and slice_value:
            return (days & Days(self._calendar.windows[slice_value])).is_empty
        shared = self._sizes(self._scored.shared_by(model, other)).filter(model=model)
        anywhere = self._sizes(self._scored)
        return slice_value in anywhere["slice_value"] and slice_value not in shared["slice_value"]

    def _sizes(self, scored: Scored) -> pl.DataFrame:
        return scored.sums.totals.sizes.filter(slice=self._gate.slice)

    def _read(self, scored: Scored) -> Readings:
        def scan(table: str) -> pl.LazyFrame:
            return scored.metrics.lazy() if table == "metrics" else scored.topics

        if scored not in self._readings:
            self._readings[scored] = read_metric(self._gate, self._config, scan)
        return self._readings[scored]

    @cached_property
    def _places(self) -> list[Place]:
        slice_values = self._slice_values()
        return [Place(model, value) for model in self._models() for value in slice_values]

    def _models(self) -> list[str]:
        if self._gate.model:
            return [self._gate.model]
        models = list(self._config.predictions)
        if self._rival and not self._gate.is_absolute:
            models.remove(self._rival)
        return models

    @cached_property
    def _unable(self) -> set[str]:
        """The models that have articles and lack the metric altogether, as one without scores."""
        have_the_metric = {place.model for place in self._read(self._scored)}
        return set(self._sizes(self._scored)["model"]) - have_the_metric

    def _slice_values(self) -> list[str | None]:
        """A slice without any value gets one row, with a null value, which fails."""
        gate = self._gate
        if gate.slice_value is not None:
            return [gate.slice_value]
        if gate.slice == ALL:
            return [ALL]
        if gate.slice == RECENT and self._calendar.windows:
            return list(self._calendar.windows)
        present = {place.slice_value for place in self._read(self._scored)}
        return sorted(present, key=str) or [None]

    def _origin(self, readings: Readings, place: Place) -> Origin | None:
        if self._rival is None:
            values = self._earlier[place]
            return Origin(median(values) if values else None, is_history=True)
        if place.model == self._rival:
            return None
        rivals = readings.get(place._replace(model=self._rival), Reading())
        value = None if rivals.has_fewer_than(self._gate.min_articles) else rivals.value
        return Origin(value, is_history=False, noise=self._noise.get(place))

    @cached_property
    def _earlier(self) -> dict[Place, list[float]]:
        gate = self._gate
        return look_back(gate, self._config, self._history, self._places, gate.earlier_runs).values

    @cached_property
    def _noise(self) -> dict[Place, float | None]:
        """How much worse than their difference the two models' interval allows."""
        worse_end = pl.col("lower" if self._higher_is_better else "upper")
        rows = self._comparisons.filter(slice=self._gate.slice, metric=self._gate.metric)
        rows = rows.select(*Place._fields, (pl.col("difference") - worse_end).abs())
        return {Place(model, value): noise for model, value, noise in rows.collect().rows()}


def _passed_over(check: Check) -> Check:
    return replace(check, verdict=check.verdict._replace(status=Status.NOT_JUDGED), doubt=None)
