"""From sums to metrics: for each model's own articles, and for those that two models share."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.matching.articles import JUDGED
from tagscore.metrics import jackknife, scorecard
from tagscore.metrics.catalog import catalog
from tagscore.metrics.clusters import NO_GROUPS, Draws, Groups
from tagscore.metrics.metric import GROUP, Metric, fn, fp, tp, weighted
from tagscore.metrics.ranking import AREAS
from tagscore.metrics.scorecard import Scoring, StateSums
from tagscore.metrics.topics import score_topics, topic_costs
from tagscore.results.columns import NUMBER
from tagscore.results.table import derived_from
from tagscore.states.catalog import (
    DAILY_SHAPES,
    GROUPED_SHAPES,
    SHAPES,
    STATES,
    TOPIC_COUNTS,
    VERIFIED,
)
from tagscore.states.custom.scores import SCORES
from tagscore.states.merge.run import Sums
from tagscore.states.state import State


@dataclass(frozen=True, eq=False)
class Scored:
    """The numbers of some sums, in a run that has models."""

    scoring: Scoring
    sums: Sums
    calendar: Calendar
    days: Days  # that the sums are of, within each model's period
    daily_shapes: pl.LazyFrame | None  # of all watched articles, in a run with dates

    @cached_property
    def metrics(self) -> pl.DataFrame:
        """One row per model, slice value and metric. Each metric names the state that it reads."""
        metrics, sizes, states = catalog(self.scoring.config), self.sums.totals.sizes, {}
        for name in dict.fromkeys(metric.formula.state for metric in metrics):
            state = STATES[name]
            if state.without_predictions is None:
                raise LookupError(
                    f"A metric reads the state {name}: give it `without_predictions`."
                )
            if by_model := self.sums.by_source(state):
                rows = pl.concat(by_model.values())
                if isinstance(state, State):
                    rows = _for_formulas(
                        state, rows, sizes.filter(pl.col("model").is_in([*by_model]))
                    )
                states[name] = StateSums(rows, state.without_predictions)
        variances = jackknife.variances(self.replicates)
        return scorecard.score(states, sizes, metrics, self.scoring, variances, self.groups)

    @cached_property
    def groups(self) -> Groups:
        """Those of the config's clusters; or else days, since a story's copies share one."""
        if (shapes := self.sums.rows(GROUPED_SHAPES)) is not None:
            draws = Draws.CLUSTERS
        elif self.daily_shapes is not None:
            is_judged = pl.col(DAY).is_between(self.days.first, self.days.last)
            shapes = self.daily_shapes.filter(is_judged, status=JUDGED).rename({DAY: "group"})
            draws = Draws.DAYS
        else:
            return NO_GROUPS
        shapes = self.scoring.prepare(shapes.with_columns(weighted("articles")))
        return Groups.of(draws, shapes.collect(), catalog(self.scoring.config))

    def widening(self, model: str) -> float:
        """How much the config's clusters multiply the variance of what counts single tags.

        That goes by micro F1. With too few clusters it is infinite.
        """
        if not self.scoring.config.cluster:
            return 1
        found = self.metrics.filter(model=model, slice=ALL, metric="micro_f1")["widening"]
        return float(found.fill_null(math.inf)[0]) if len(found) else 1

    @cached_property
    def replicates(self) -> pl.DataFrame:
        """Of the metrics that get their interval from the jackknife."""
        by_state: dict[str, list[Metric]] = defaultdict(list)
        for metric in filter(is_jackknifed, catalog(self.scoring.config)):
            by_state[metric.formula.state].append(metric)
        weights = jackknife.weigh_lots(self.sums.by_lot(SHAPES))
        tables = [pl.DataFrame(schema=jackknife.REPLICATES)]
        for name, metrics in by_state.items():
            state = STATES[name]
            assert isinstance(state, State)
            if weights.height and self.sums.by_source(state):
                rows = self.sums.by_lot(state).with_columns(weighted(*state.sums))
                sums = jackknife.LotSums(rows, state.keys, list(state.sums))
                tables.append(jackknife.replicate(sums, weights, metrics, self.scoring))
        return pl.concat(tables)

    @property
    def topics(self) -> pl.LazyFrame:
        """The whole population has all L topics. A slice value has those that it has tags of."""
        totals, counts = self.sums.totals, self.sums.by_source(TOPIC_COUNTS)
        tables = []
        for model in sorted(counts):
            sliced = counts[model].filter(
                pl.col("slice") != ALL, tp + fp + fn > 0, self.scoring.is_listed
            )
            widening = pl.lit(self.widening(model), NUMBER).replace(math.inf, None)
            tables += [
                rows.with_columns(widening=widening)
                for rows in (self._every_topic(model), sliced.with_columns(in_macro=True))
            ]
        rows = pl.concat(tables, how="diagonal").with_columns(topic_costs(self.scoring.config))
        rows = rows.join(totals.sizes.lazy(), on=GROUP, maintain_order="left")
        if (verified := self.sums.rows(VERIFIED)) is None:
            return totals.with_names(score_topics(rows.with_columns(cells="articles")))
        key = [*GROUP, "topic"]
        rows = rows.join(verified.select(*key, "cells"), on=key, how="left", maintain_order="left")
        return totals.with_names(score_topics(rows.with_columns(pl.col("cells").fill_null(0))))

    def _every_topic(self, model: str) -> pl.LazyFrame:
        """A model's counts and areas in the slice `all`."""
        rows, scores = self.sums.totals.topic_counts[model].lazy(), self.sums.by_source(SCORES)
        rows = rows.with_columns(
            model=pl.lit(model),
            slice=pl.lit(ALL),
            slice_value=pl.lit(ALL),
            in_macro=pl.col("topic").is_in(self.sums.totals.own_topics[model].implode()),
        )
        if model not in scores:
            return rows.with_columns(pl.lit(None, NUMBER).alias(name) for name in AREAS)
        areas = self.scoring.prepare(scores[model]).select("topic", **AREAS)
        return rows.join(areas, on="topic", how="left", maintain_order="left")

    def shared_by(self, model: str, other: str | None) -> "Scored":
        """Of the articles that both models cover. It is this one, unless their periods differ."""
        return self._shared.get(frozenset((model, other)), self) if other else self

    @cached_property
    def _shared(self) -> dict[frozenset[str], "Scored"]:
        return {
            pair: replace(self, sums=sums, days=self.calendar.judged_for(*pair))
            for pair, sums in self.sums.shared.items()
        }


def is_jackknifed(metric: Metric) -> bool:
    """Then it has an interval in the slice `all` only. The areas are no sums, and have none."""
    adds_up = isinstance(STATES[metric.formula.state], State)
    return adds_up and metric.is_estimate and metric.formula.influence is None


def _for_formulas(state: State, rows: pl.LazyFrame, sizes: pl.DataFrame) -> pl.LazyFrame:
    """With weighted sums in place of the plain ones, so that no formula can forget the weights.

    A slice value in which the state counted nothing gets a row of zeros, and so its metrics.
    """
    if "estimated" not in state.weightings:
        raise LookupError(f"A metric reads the state {state.name}: give it `estimated` sums.")
    if not state.by_slice:
        sizes = sizes.filter(slice=ALL)
    absent = sizes.lazy().select(GROUP).join(rows.select(GROUP).unique(), on=GROUP, how="anti")
    zeros = absent.with_columns(pl.lit(0.0).alias(name) for name in state.weighted_sums)
    rows = pl.concat([rows, zeros.collect().lazy()], how="diagonal")
    return rows.with_columns(weighted(*state.sums))


@derived_from(Config, Inputs, Sums)
def scored_sums(config: Config, inputs: Inputs, sums: Sums) -> Scored | None:
    """None in a run without predictions."""
    if not config.predictions:
        return None
    own_topics = {model: len(topics) for model, topics in sums.totals.own_topics.items()}
    topics = sums.totals.vocabulary["topic"]
    listed = topics if config.unknown_topics == "invented" else None
    scoring = Scoring(config, len(topics), own_topics, listed)
    return Scored(scoring, sums, inputs.calendar, inputs.calendar.judged, sums.rows(DAILY_SHAPES))
