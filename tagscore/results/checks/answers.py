"""Checks of the articles for which a model has no row: that may mean no tags, or a cut export."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.inputs import Inputs
from tagscore.metrics import intervals
from tagscore.metrics.metric import estimated, fn, pooled, ratio, total, tp, weighted
from tagscore.metrics.sets import RATIOS
from tagscore.results.checks.finding import Finding
from tagscore.results.table import derived_from
from tagscore.results.words import count, number, percent
from tagscore.shards.segments import SKIPPED
from tagscore.states.catalog import BOTH_ANSWERED, SHAPES
from tagscore.states.merging import Sums
from tagscore.states.tallies import Tallies
from tagscore.states.totals import Totals

_MORE_UNANSWERED = 0.02  # of the articles
_HIDDEN_LEAD = 0.02  # in micro F1
_F1 = ratio(*map(total, RATIOS["f1"]))


class _Lead(NamedTuple):
    """Of one model over another, in micro F1."""

    value: float
    error: float  # its standard error; infinite on few articles

    @property
    def is_surely_above_0(self) -> bool:
        return self.value > intervals.Z * self.error

    @property
    def is_surely_below_0(self) -> bool:
        return self.value < -intervals.ONE_SIDED_Z * self.error


@dataclass(frozen=True)
class _Absence:
    """A model that lacks rows for more articles than its rival, and its leads over that."""

    model: str
    rival: str
    share: float  # of the articles that it lacks
    on_all: float
    share_any: bool  # answered article
    on_answered: _Lead  # on those that both answered
    on_several_topics: _Lead  # of those, on the articles with several true topics

    def puts_it_behind(self) -> bool:
        """Whether less than half of its gap remains where both answered.

        But on an article with one topic, a missed tag is an absent row, so a model that is merely
        weaker looks no worse on those that it answered. Only articles with several can tell.
        """
        if self.on_all >= 0 or self.on_answered.value <= self.on_all / 2:
            return False
        several = self.on_several_topics
        is_merely_weaker = several.is_surely_below_0 and several.value <= self.on_all / 2
        return self.on_answered.is_surely_above_0 or not is_merely_weaker

    def hides_its_lead(self, is_yardstick: bool) -> bool:
        """Whether it is far ahead where both answered, and yet ties, or is easy to keep up with."""
        hidden = self.on_answered.value - self.on_all
        if self.on_all < 0 or hidden <= max(_HIDDEN_LEAD, self.on_all):
            return False
        return is_yardstick or not _Lead(self.on_all, self.on_answered.error).is_surely_above_0


@derived_from(Config, Inputs, Sums)
def _deciding_absences(config: Config, inputs: Inputs, sums: Sums) -> Iterator[Finding]:
    if not sums.by_source(BOTH_ANSWERED):
        return
    deciding: dict[str, _Absence] = {}
    for later in config.compared_models:
        for earlier in config.earlier_rivals(later):
            absence = _find_absence(config, inputs, sums.shared_by(later, earlier), later, earlier)
            if absence and (
                absence.puts_it_behind() or absence.hides_its_lead(_is_yardstick(config, absence))
            ):
                deciding.setdefault(absence.model, absence)
    for model, absence in deciding.items():
        yield Finding(model, "unanswered_articles", _explain(absence))


def _find_absence(
    config: Config, inputs: Inputs, sums: Sums, later: str, earlier: str
) -> _Absence | None:
    """Of whichever of the two lacks more articles, if that is many more."""
    judged = sums.totals.tallies.judged(inputs.calendar.judged_for(later, earlier))
    if not (judged.articles and sums.totals.weight_of(later)):
        return None
    lacks = {
        name: 1 - judged.total(name, "articles") / judged.articles for name in (later, earlier)
    }
    rival, model = sorted(lacks, key=lacks.__getitem__)
    if lacks[model] - lacks[rival] <= _MORE_UNANSWERED + 1e-9:
        return None

    rows = sums.by_source(BOTH_ANSWERED)[later]
    paired = _as_floats(rows.filter(rival=config.earlier_rivals(later).index(earlier)))
    shapes = {
        later: paired,
        earlier: paired.with_columns(tp="reference_tp", fp="reference_fp", fn="reference_fn"),
    }
    own, rivals = shapes[model], shapes[rival]
    whole = [_as_floats(sums.by_source(SHAPES)[name].filter(slice=ALL)) for name in (model, rival)]
    has_several = tp + fn > 1
    return _Absence(
        model,
        rival,
        lacks[model],
        on_all=_f1(whole[0]) - _f1(whole[1]),
        share_any=not paired.is_empty(),
        on_answered=_lead(own, rivals),
        on_several_topics=_lead(own.filter(has_several), rivals.filter(has_several)),
    )


def _as_floats(shapes: pl.LazyFrame) -> pl.DataFrame:
    rows = shapes.filter(estimated("articles") > 0).with_columns(weighted("articles"))
    return rows.cast({pl.selectors.integer(): pl.Float64}).collect()


def _f1(shapes: pl.DataFrame) -> float:
    return shapes.select(_F1).item() or 0


def _lead(own: pl.DataFrame, rivals: pl.DataFrame) -> _Lead:
    """From the two models' shapes on the same articles, row by row."""
    influence = pooled(*RATIOS["f1"]).influence
    gap = own.select(influence).to_series() - rivals.select(influence).to_series()
    variance = (
        own.with_columns(gap=gap).select(intervals.variance(pl.col("gap")).fill_nan(None)).item()
    )
    return _Lead(_f1(own) - _f1(rivals), math.inf if variance is None else math.sqrt(variance))


def _is_yardstick(config: Config, absence: _Absence) -> bool:
    """Whether a gate lets the rival pass by staying close behind the model."""
    return any(
        config.rival(gate) == absence.model
        and gate.model in (None, absence.rival)
        and (gate.min_gain is None or gate.min_gain < 0)
        for gate in config.gates
    )


def _explain(absence: _Absence) -> str:
    def standing(lead: float) -> str:
        if abs(lead) <= intervals.NO_DIFFERENCE:
            return "level"
        return f"{'ahead' if lead > 0 else 'behind'} by {number(abs(lead))}"

    elsewhere = "there is no article that both answered"
    if absence.share_any:
        elsewhere = f"on those that both answered it is {standing(absence.on_answered.value)}"
    return (
        f"{absence.model} has no row for {percent(absence.share)} of the articles. Against "
        f"{absence.rival}, it is {standing(absence.on_all)} in micro F1, while {elsewhere}. If its "
        "export is cut short, complete it or set `unanswered: skip`. If it gave them no tags, set "
        "`unanswered: no_tags`."
    )


@derived_from(Inputs, Totals)
def skipped_articles(inputs: Inputs, totals: Totals) -> Tallies:
    """Those that would be judged, but for `unanswered: skip`."""
    return totals.tallies.within(inputs.calendar.judged).with_status(SKIPPED)


@derived_from(Config, Inputs, skipped_articles)
def _skipping(config: Config, inputs: Inputs, skipped: Tallies) -> Iterator[Finding]:
    for model in config.predictions:
        own = skipped.within(inputs.calendar.judged_for(model))
        if lacked := own.articles - own.total(model, "articles"):
            yield Finding(
                model,
                "unanswered_articles",
                f"{model} has no row for {count(lacked, 'article')}, which `unanswered: skip` "
                "leaves out for every model.",
                share=0,
            )


CHECKS = (_deciding_absences, _skipping)
