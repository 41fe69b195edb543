"""Checks of the articles for which a model has no row: that may mean no tags, or a cut export."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.inputs import Inputs
from tagscore.matching.articles import SKIPPED
from tagscore.metrics import intervals
from tagscore.metrics.metric import GROUP, estimated, fn, pooled, ratio, total, tp, weighted
from tagscore.metrics.sets import RATIOS
from tagscore.results.checks.finding import Finding
from tagscore.results.checks.gaps import Gap, gaps_by_model
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.table import derived_from
from tagscore.results.words import count, number, percent
from tagscore.states.catalog import ANSWERS, BOTH_ANSWERED, SHAPES
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Tallies, Totals

_MORE_UNANSWERED = 0.02  # of the articles
_HIDDEN_LEAD = 0.02  # in micro F1
_ROUNDING = 1e-9
_READINGS = (
    "If its export is cut short, complete it or set `unanswered: skip`. If it gave them no tags, "
    "set `unanswered: no_tags`."
)
_F1 = ratio(*map(total, RATIOS["f1"]))
_HAS_SEVERAL = tp + fn > 1  # true topics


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
    """A model that lacks rows for more articles than its rival, and its leads over that.

    On an article with one topic, a missed tag is an absent row, so a model that is merely weaker
    looks no worse on those that it answered. Only articles with several topics can tell.
    """

    model: str
    rival: str
    lacks: dict[str, float]  # the share of the articles, for both
    lacks_more_of_all: bool  # else only of those with several topics
    on_all: float
    on_answered: _Lead | None  # on those that both answered, if there are any
    on_several: _Lead  # of those, on the articles with several true topics

    def makes_half_the_gap(self) -> bool:
        """Where the rival lacks many rows too, a weaker model's gap on the few articles with
        several topics may fall short by chance."""
        is_usual = self.lacks[self.model] < 2 * self.lacks[self.rival]
        noise = intervals.ONE_SIDED_Z * self.on_several.error if is_usual else 0
        return self.puts_it_behind(-self.on_all / 2, noise)

    def puts_it_behind(self, gap: float, noise: float = 0) -> bool:
        """Whether it is behind by that much, and by less where both answered."""
        if self.on_all >= 0 or self.on_all > -gap:
            return False
        if not self.lacks_more_of_all:
            return self.on_several.is_surely_above_0
        if self.on_answered is None or self.on_answered.is_surely_above_0:
            return True
        several = self.on_several
        is_merely_weaker = several.is_surely_below_0 and several.value <= noise - gap
        return self.on_answered.value > -gap and not is_merely_weaker

    def hides_its_lead(self, is_yardstick: bool) -> bool:
        """Whether it is far ahead where both answered, and yet ties, or is easy to keep up with."""
        lead = self.on_answered if self.lacks_more_of_all else self.on_several
        if lead is None or self.on_all < 0:
            return False
        is_hidden = lead.value - self.on_all > max(_HIDDEN_LEAD, self.on_all)
        seems_to_tie = self.on_all <= intervals.Z * lead.error  # that error will do for all
        is_real = self.lacks_more_of_all or lead.is_surely_above_0
        return is_hidden and is_real and (is_yardstick or seems_to_tie)


@derived_from(Config, Sums, gaps_by_model)
def _deciding_absences(config: Config, sums: Sums, gaps: dict[str, Gap]) -> Iterator[Finding]:
    """One for each model at most. A model that lacks whole days has a doubt of its own."""
    if not sums.by_source(BOTH_ANSWERED):
        return
    messages: dict[str, str] = {}
    for one in config.compared_models:
        for other in config.earlier_rivals(one):
            pair = _Pair(config, sums.shared_by(one, other), one, other)
            for model, rival in ((one, other), (other, one)):
                if model not in gaps and (message := pair.explain_absence(model, rival)):
                    messages.setdefault(model, f"{message} {_READINGS}")
    for model, message in messages.items():
        yield Finding(model, "unanswered_articles", message)


@dataclass(frozen=True)
class _Pair:
    """Two models on the articles that both cover."""

    config: Config
    sums: Sums
    counted_second: str  # its rows of `both_answered` have the shapes of both
    counted_first: str

    def explain_absence(self, model: str, rival: str) -> str | None:
        """If the rows that the model lacks decide anything."""
        absence = self._find_absence(model, rival)
        if absence is None:
            return self._lacks_a_slice_value(model, rival)
        gates = [
            gate
            for gate in self.config.gates
            if self.config.rival(gate) == model and gate.model in (None, rival)
        ]
        gains = [gate.min_gain or 0 for gate in gates if gate.metric == "micro_f1"]
        makes_a_gain = any(absence.puts_it_behind(gain) for gain in gains if gain > 0)
        is_yardstick = any(gate.min_gain is None or gate.min_gain < 0 for gate in gates)
        if absence.makes_half_the_gap() or makes_a_gain or absence.hides_its_lead(is_yardstick):
            return _explain(absence)
        return self._lacks_a_slice_value(model, rival)

    @cached_property
    def _answered(self) -> pl.DataFrame:
        """One row per model and slice value: how many articles it has, and the shares answered."""
        names = [self.counted_first, self.counted_second]
        shapes: pl.LazyFrame = pl.concat(self.sums.by_source(SHAPES)[name] for name in names)
        answers = pl.concat(self.sums.by_source(ANSWERS)[name] for name in names)
        weight = estimated("articles")
        sizes = shapes.group_by(GROUP).agg(
            size=pl.sum("articles"), weight=weight.sum(), several=(weight * _HAS_SEVERAL).sum()
        )
        rows = sizes.join(answers, on=GROUP, how="left").fill_null(0)
        return rows.select(
            *(*GROUP, "size", "articles"),
            of_all=weight / pl.col("weight"),
            of_several=estimated("with_several") / pl.col("several"),
        ).collect()

    def _find_absence(self, model: str, rival: str) -> _Absence | None:
        """If the model lacks many more articles, by their weight."""
        rows = self._answered.filter(slice=ALL)
        if rows.height < 2:
            return None
        own, rivals = (rows.filter(model=name).row(named=True) for name in (model, rival))
        of_all, of_several = (
            rivals[name] - own[name] > _MORE_UNANSWERED + _ROUNDING
            for name in ("of_all", "of_several")
        )
        if not (of_all or of_several):
            return None

        shapes = self._both_answered
        whole = self.sums.by_source(SHAPES)
        f1 = {name: _f1(_as_floats(whole[name].filter(slice=ALL))) for name in (model, rival)}
        return _Absence(
            model,
            rival,
            lacks={model: 1 - own["of_all"], rival: 1 - rivals["of_all"]},
            lacks_more_of_all=of_all,
            on_all=f1[model] - f1[rival],
            on_answered=_lead(shapes[model], shapes[rival]) if shapes[model].height else None,
            on_several=_lead(
                shapes[model].filter(_HAS_SEVERAL), shapes[rival].filter(_HAS_SEVERAL)
            ),
        )

    @cached_property
    def _both_answered(self) -> dict[str, pl.DataFrame]:
        """Each model's shapes on those articles, row by row."""
        place = self.config.earlier_rivals(self.counted_second).index(self.counted_first)
        rows = _as_floats(
            self.sums.by_source(BOTH_ANSWERED)[self.counted_second].filter(rival=place)
        )
        as_first = rows.with_columns(tp="reference_tp", fp="reference_fp", fn="reference_fn")
        return {self.counted_second: rows, self.counted_first: as_first}

    def _lacks_a_slice_value(self, model: str, rival: str) -> str | None:
        """That decides every comparison in it, however small a part of all articles it is."""
        lacked = self._answered.filter(pl.col("slice") != ALL, model=model, articles=0)
        is_answered = (pl.col("articles") >= intervals.FEWEST_ARTICLES) & (pl.col("of_all") > 0.5)
        answered = self._answered.filter(is_answered, model=rival)
        rows = lacked.join(answered, on=["slice", "slice_value"], how="semi")
        if rows.is_empty():
            return None
        row = rows.sort(-pl.col("size"), "slice", "slice_value").row(0, named=True)
        return (
            f"{model} has no row for any of the {row['size']:,} articles with {row['slice']} "
            f"{row['slice_value']}, most of which {rival} answered."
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


def _explain(absence: _Absence) -> str:
    def standing(lead: float) -> str:
        if abs(lead) <= intervals.NO_DIFFERENCE:
            return "level"
        return f"{'ahead' if lead > 0 else 'behind'} by {number(abs(lead))}"

    model, rival = absence.model, absence.rival
    lacking = f"{model} has no row for {percent(absence.lacks[model])} of the articles"
    if absence.lacks[rival] > LARGE_SHARE:
        lacking += f", and {rival} for {percent(absence.lacks[rival])}"
    elsewhere = "there is no article that both answered"
    if not absence.lacks_more_of_all:
        lead = standing(absence.on_several.value)
        elsewhere = f"on those with several topics that both answered it is {lead}"
    elif absence.on_answered:
        elsewhere = f"on those that both answered it is {standing(absence.on_answered.value)}"
    return (
        f"{lacking}. Against {rival}, {model} is {standing(absence.on_all)} in micro F1, while "
        f"{elsewhere}."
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
                share=0,  # it is settled, and so no doubt
            )


CHECKS = (_deciding_absences, _skipping)
