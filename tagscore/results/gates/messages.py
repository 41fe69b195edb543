"""How a gate on a metric came out, in words for someone who is woken at night."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from tagscore.configs.gates import Gate
from tagscore.configs.model import ALL, RECENT, Config
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.catalog import catalog
from tagscore.metrics.ranking import AREAS
from tagscore.results.doubts import whose
from tagscore.results.gates.bounds import Bound, Lack, Status
from tagscore.results.gates.causes import Causes
from tagscore.results.gates.earlier import look_back
from tagscore.results.gates.judge import Check
from tagscore.results.gates.readings import Place
from tagscore.results.history import History
from tagscore.results.shifts.shift import Scope
from tagscore.results.words import count, day_in_words, distinct_numbers, in_a_sentence, number
from tagscore.states.catalog import GAINS, HIERARCHY, HITS, RANKS, SCORE_BINS, VERIFIED
from tagscore.states.custom.scores import SCORES
from tagscore.states.merge.totals import Totals

_OF_SCORES = [SCORES.name, SCORE_BINS.name]
_OF_AN_ORDER = [RANKS.name, HITS.name, GAINS.name]
_TOPIC_TITLES = {
    **{"tp": "the count of right tags", "fp": "the count of invented tags"},
    **{"fn": "the count of missed tags", "support": "the count of true tags"},
    **{"f1": "F1", "roc_auc": "ROC AUC", "average_precision": "average precision"},
}


@dataclass(frozen=True)
class Messages:
    """For the checks of one gate."""

    gate: Gate
    checks: list[Check]
    config: Config
    inputs: Inputs
    totals: Totals
    history: History
    timeline: pl.LazyFrame
    causes: Causes

    def write(self, check: Check) -> str:
        model, lack = check.place.model, check.verdict.lack
        if lack in (Lack.ARTICLES, Lack.PERIOD, Lack.VALUE):
            outcome = "has no value" if lack == Lack.VALUE else "is not judged"
            words = f"{self._subject(check)} {outcome}{self._when(check)}: {self._why(check)}."
        else:
            words = f"{self._subject(check)} {self._figures(check)}.{self._remark(check)}"
        if lack == Lack.TRUST and check.doubt:
            doubt = check.doubt
            why = f"{whose(doubt)} is in doubt" if doubt.is_doubt else doubt.message
            words += f" But it cannot pass while {why} (`{doubt.code}`)."
        elif cause := self._cause(check):
            words += f" Likeliest cause: {cause}"
        return f"{model}: {words}"

    def _subject(self, check: Check) -> str:
        gate, name = self.gate, str(self.gate.metric)
        if gate.topic is None:
            titles = {metric.name: metric.title for metric in catalog(self.config)}
            subject = in_a_sentence(titles[name])
        else:
            name = name.removeprefix("micro_")
            subject = f'{_TOPIC_TITLES.get(name, name)} of "{gate.topic}"'
        if self.config.is_masked and "recall" in name:
            subject += " among the tags that someone proposed"
        if gate.slice not in (ALL, RECENT):
            subject += f" for {gate.slice} {check.place.slice_value or ''}".rstrip()
        return subject

    def _days(self, check: Check) -> Days:
        """Those that the value is of."""
        calendar, (model, slice_value) = self.inputs.calendar, check.place
        days = calendar.judged_for(model, check.shared_with or model)
        if self.gate.slice == RECENT or self.gate.slice in self.inputs.windowed_slices:
            for part in (slice_value or "").split("/"):
                days &= Days(calendar.windows.get(part, date.min))
        return days

    def _when(self, check: Check) -> str:
        days = self._days(check)
        if not self.config.dates or days.is_empty:
            return f" in {check.place.slice_value}" if self.gate.slice == RECENT else ""
        last = day_in_words(days.last)
        if check.shared_with:
            return f" on the days that it shares with {check.shared_with}, up to {last}"
        if days.first == days.last:
            return f" on {last}"
        if days.first in self.inputs.calendar.windows.values():
            return f" in the {(days.last - days.first).days + 1} days to {last}"
        return f" up to {last}"

    def _figures(self, check: Check) -> str:
        """As in "fell from 0.857 to 0.786 on 9 February, over 600 articles (allowed: ...)"."""
        (value, articles), bound = check.reading, check.verdict.bound
        assert value is not None
        basis = f"{self._when(check)}, over {count(articles or 0, 'article')}"
        if bound is None:
            return f"is {number(value)}{basis}"
        now, limit = distinct_numbers(value, bound.limit)
        allowed = f"allowed: at {'least' if bound.is_lower else 'most'} {limit}"
        if bound.key == "min_gain":
            allowed += f", for a gain of {self.gate.min_gain:g} beyond noise"

        origin = check.origin
        if origin and origin.value is not None and not origin.is_history:
            now, rivals, _ = distinct_numbers(value, origin.value, bound.limit)
            return f"is {now} against {rivals} for {self.gate.against}{basis} ({allowed})"
        before = self._value_before(check, bound)
        if before is None:
            return f"is {now}{basis} ({allowed})"
        now, then, _ = distinct_numbers(value, before, bound.limit)
        if bound.key == "max_drop" and self.gate.earlier_runs > 1:
            then = f"a usual {then}"
        return f"{'fell' if value < before else 'rose'} from {then} to {now}{basis} ({allowed})"

    def _value_before(self, check: Check, bound: Bound) -> float | None:
        """Where a value has just broken its bound: the one that it came from."""
        if check.verdict.status != Status.FAILED or check.verdict.lack:
            return None
        if bound.key == "max_drop" and check.origin:
            return check.origin.value
        values = self._last_values[check.place] or self._day_before(check)
        return values[0] if values and bound.admits(values[0]) else None

    @cached_property
    def _last_values(self) -> dict[Place, list[float]]:
        failed = [check.place for check in self.checks if check.verdict.status == Status.FAILED]
        return look_back(self.gate, self.config, self.history, failed, most=1).values

    def _day_before(self, check: Check) -> list[float]:
        """On a first run, the timeline knows it for a gate on the last day."""
        days = self._days(check)
        if self.gate.slice != RECENT or self.gate.topic or days.first != days.last:
            return []
        rows = self.timeline.filter(
            model=check.place.model,
            metric=self.gate.metric,
            period="day",
            first_day=days.last - timedelta(days=1),
        )
        return rows.select("value").collect().to_series().drop_nulls().to_list()

    def _remark(self, check: Check) -> str:
        """On a value that could not be held against `against`."""
        match check.verdict.lack:
            case Lack.HISTORY if self.gate.require_history:
                lack = " There is no earlier date to compare it with, and require_history is set."
                if since := self.gate.history_since:
                    return f"{lack} history_since leaves out those before {since}."
                return f"{lack} Check that `output` is kept from run to run."
            case Lack.HISTORY:
                return " There is no earlier date to compare it with yet."
            case Lack.RIVAL:
                return f" It cannot be compared, since {self.gate.against} has no value."
            case Lack.INTERVAL:
                return (
                    f" Its gain on {self.gate.against} has no interval, since the two differ on "
                    "too few independent articles. So it may be noise."
                )
        return ""

    def _why(self, check: Check) -> str:
        """Why there is no value to judge."""
        if check.verdict.lack == Lack.PERIOD:
            return "a model's period leaves it no articles"
        if check.verdict.lack == Lack.ARTICLES:
            articles = count(check.reading.articles or 0, "article")
            return f"it rests on {articles}, and min_articles is {self.gate.min_articles:,}"
        if reason := self._why_never(check.place.model):
            return reason
        sizes = self.totals.sizes.filter(model=check.place.model, slice=self.gate.slice)
        if check.place.slice_value not in sizes["slice_value"]:
            return "there are no articles to judge"
        sizes = sizes.filter(slice_value=check.place.slice_value)
        if self.config.is_masked and not sizes["all_listed"].sum():
            return "truth lists no pair of these articles"
        return "it is undefined on these articles, as 0/0 is"

    def _why_never(self, model: str) -> str | None:
        """Why this config gives the gate no value, whatever the articles are."""
        gate, name = self.gate, str(self.gate.metric)
        if gate.topic is None:
            state = next(each.formula.state for each in catalog(self.config) if each.name == name)
        elif self.config.rename(gate.topic) not in self.totals.vocabulary["topic"]:
            return "the run has no such topic"
        else:
            state = SCORES.name if name.removeprefix("micro_") in AREAS else ""
        if state in (SCORES.name, SCORE_BINS.name) and gate.slice != ALL:
            return "it is only ever worked out for the slice `all`. Take `slice` off this gate"
        if state == VERIFIED.name and not self.config.is_masked:
            return "it needs `truth.unlisted: unknown`"
        if state in (*_OF_AN_ORDER, HIERARCHY.name) and self.config.is_masked:
            return "it needs all of an article's topics, and truth lists only some pairs"
        able = self.inputs.scored_models if state in _OF_SCORES else self.inputs.ordered_models
        if state in (*_OF_SCORES, *_OF_AN_ORDER) and model not in able:
            return f"it needs scores, and {model} has none"
        if state == SCORES.name and self.config.ranking is None:
            return "it needs `ranking`, which is off"
        if state == SCORE_BINS.name and self.totals.weight_of(model):
            return "it needs scores that all lie from 0 to 1"
        if state == HIERARCHY.name and self.inputs.parents is None:
            return "it needs `topics` with parents"
        return None

    def _cause(self, check: Check) -> str | None:
        (model, slice_value), verdict, gate = check.place, check.verdict, self.gate
        if verdict.status != Status.FAILED or verdict.lack in (Lack.PERIOD, Lack.HISTORY):
            return None
        days = self._days(check)
        cause = self.causes.in_the_inputs(model, days)
        if cause or verdict.lack:
            return cause
        topic = gate.topic and self.config.rename(gate.topic)
        return self.causes.in_the_tags(
            model, str(gate.metric), Scope(gate.slice, slice_value, topic), days
        )
