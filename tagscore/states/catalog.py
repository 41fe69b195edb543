"""Every state. Those that are not sums are declared in a module each, beside their merge."""

from dataclasses import replace

import polars as pl

from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.matching.repeats import AMBIGUOUS, COPIED, DISAGREEING
from tagscore.matching.votes import raters, yes
from tagscore.metrics.calibration import UNSCORED
from tagscore.metrics.metric import articles, fn, tp
from tagscore.metrics.ranking import n_true, position
from tagscore.states.custom.first_ids import FIRST_IDS
from tagscore.states.custom.labelsets import LABELSETS
from tagscore.states.custom.scores import SCORES
from tagscore.states.custom.sheet_checks import MENTIONED_TOPICS, STRAY_IDS
from tagscore.states.custom.weights import WEIGHTS
from tagscore.states.custom.worst_errors import WORST_ERRORS
from tagscore.states.merge.totals import needs_true_tags
from tagscore.states.state import (
    AnyState,
    State,
    advised_models,
    all_days,
    every_model,
    every_source,
    judged_models,
    masked_models,
    monitored_days,
    monitored_models,
    ordered_models,
    ranked_models,
)
from tagscore.states.store.counted import Settings

is_true, is_predicted = pl.col("is_true"), pl.col("is_predicted")
_EVERY_ROW = pl.lit(True)
_IS_ANSWERED = pl.col("is_answered")
_HAS_ROWS = pl.col("all_rows") > 0
_OUTCOMES = {
    "tp": is_true & is_predicted,
    "fp": ~is_true & is_predicted,
    "fn": is_true & ~is_predicted,
}
_ALL_MISSED: dict[str, pl.Expr | int] = {"tp": 0, "fp": 0, "fn": tp + fn}

TALLIES = State(
    name="tallies",
    reads=("presence",),
    sums={
        "all_rows": pl.col("all_rows"),
        "repeated_rows": pl.col("repeated_rows"),
        "unknown_rows": pl.col("unknown_rows"),
        "untimely_rows": pl.col("untimely_rows"),
        "articles": _HAS_ROWS,
        "labelled_articles": _HAS_ROWS & pl.col("in_truth"),
        "articles_with_topics": pl.col("has_topics"),
        "known_articles": _EVERY_ROW,
        "clustered_articles": pl.col("has_cluster"),
        "copied_articles": pl.col("repeats") == COPIED,
        "ambiguous_articles": pl.col("repeats") == AMBIGUOUS,
        "disagreeing_articles": pl.col("repeats") == DISAGREEING,
    },
    weightings=(),
    needed_for=every_source,
    days=all_days,
    whose="all",
    source_column="source",
)

TRUE_TAGS = State(
    name="true_tags",
    reads=("tags",),
    keys=("topic",),
    sums={"articles": _EVERY_ROW},
    weightings=(),
    needed_for=lambda config, inputs: [TRUTH] if needs_true_tags(config) else [],
    source_column="source",
)

UNLISTED_TAGS = State(
    name="unlisted_tags",
    reads=("unlisted_tags",),
    keys=("topic",),
    sums={"tags": _EVERY_ROW},
    weightings=(),
    needed_for=lambda config, inputs: (
        list(config.tag_sources) if config.topics and config.unknown_topics != "error" else []
    ),
    source_column="source",
)


def _truth_with_votes(config: Config, inputs: Inputs) -> list[str]:
    return [TRUTH] if inputs.has_votes else []


_IS_SHARED = raters > 1  # only such pairs and articles say anything of agreement

VOTES = State(
    name="votes",
    reads=("votes",),
    keys=("topic",),
    sums={
        "pairs": _EVERY_ROW,
        "given": yes > 0,
        "rejected": pl.col("is_rejected"),
        "proposed": pl.col("is_proposed"),
        "rejected_others": pl.col("is_rejected") & ~pl.col("is_proposed"),
        "ratings": raters * _IS_SHARED,
        "yes_ratings": yes * _IS_SHARED,
        "discord": pl.when(_IS_SHARED).then(yes * (raters - yes) / (raters - 1)),
    },
    weightings=(),
    needed_for=_truth_with_votes,
    source_column="source",
)

RATERS = State(
    name="raters",
    reads=("raters",),
    sums={
        "shared_articles": _IS_SHARED,
        "ratings": raters * _IS_SHARED,
        "disputed_articles": pl.col("is_disputed"),
    },
    weightings=(),
    needed_for=_truth_with_votes,
    source_column="source",
)

SHAPES = State(
    name="shapes",
    reads=("outcomes",),
    keys=("tp", "fp", "fn", "listed"),
    sums={"articles": _EVERY_ROW},
    weightings=("estimated", "squared"),
    needed_for=every_model,
    by_slice=True,
    without_predictions=_ALL_MISSED | {"listed": pl.col("listed"), "articles": articles},
)

PAIRED_SHAPES = State(
    name="paired_shapes",
    reads=("paired_outcomes",),
    keys=(*SHAPES.keys, "reference_tp", "reference_fp", "reference_fn"),
    sums={"articles": _EVERY_ROW},
    weightings=("estimated", "squared", "fourth"),
    needed_for=lambda config, inputs: config.compared_models,
    days=lambda config, calendar, model: calendar.judged_for(model, config.reference),
    by_slice=True,
)

GROUPED_SHAPES = State(
    name="grouped_shapes",
    reads=("grouped_outcomes",),
    keys=("group", *SHAPES.keys),
    sums=SHAPES.sums,
    needed_for=lambda config, inputs: list(config.predictions) if config.cluster else [],
)


def _may_lack_answers(config: Config) -> bool:
    return bool(config.truth and config.compared_models) and config.unanswered is None


ANSWERS = State(
    name="answers",
    reads=("answers",),
    sums={"articles": _IS_ANSWERED, "with_several": _IS_ANSWERED & pl.col("has_several")},
    needed_for=lambda config, inputs: list(config.predictions) if _may_lack_answers(config) else [],
    by_slice=True,
)

# A model's `rival` goes by its place in `Config.earlier_rivals`.
BOTH_ANSWERED = State(
    name="both_answered",
    reads=("both_answered",),
    keys=("rival", *PAIRED_SHAPES.keys),
    sums={"articles": _EVERY_ROW},
    weightings=("estimated", "squared"),
    needed_for=lambda config, inputs: config.compared_models if _may_lack_answers(config) else [],
)

# A topic that is only ever scored below the threshold has a row of zeros, which counts it in L.
TOPIC_COUNTS = State(
    name="topic_counts",
    reads=("cells",),
    keys=("topic",),
    sums=_OUTCOMES,
    weightings=("estimated", "squared"),
    needed_for=every_model,
    by_slice=True,
    without_predictions=_ALL_MISSED,
)

VERIFIED = State(
    name="verified",
    reads=("verified_cells",),
    keys=("topic",),
    sums={
        "cells": pl.col("is_verified"),
        "verified_tags": pl.col("is_verified") & is_predicted,
        "unverified_tags": ~pl.col("is_verified"),
    },
    needed_for=masked_models,
    by_slice=True,
    without_predictions={"cells": pl.col("cells"), "verified_tags": 0, "unverified_tags": 0},
)

# Under a mask, a topic that is rejected says nothing of its ancestors.
HIERARCHY = State(
    name="hierarchy",
    query="states/hierarchy",
    reads=("cells", "ancestors"),
    sums=("tp", "fp", "fn"),
    needed_for=lambda config, inputs: (
        [] if inputs.parents is None or config.is_masked else judged_models(config, inputs)
    ),
    by_slice=True,
    without_predictions=_ALL_MISSED,
)

ERROR_PAIRS = State(
    name="error_pairs",
    reads=("confusions",),
    keys=("missed", "invented"),
    sums={"articles": _EVERY_ROW},
    other_topic_keys=("missed", "invented"),
    weightings=(),
    needed_for=lambda config, inputs: judged_models(config, inputs) if config.confusions else [],
)

_RANK_SUMS = ("scored_true", "precision_sum", "misordered", "complete", "complete_depth")
RANKS = State(
    name="ranks",
    query="states/ranks",
    reads=("true_ranks", "outcomes"),
    keys=("n_true",),
    sums=("articles", *_RANK_SUMS),
    needed_for=ordered_models,
    by_slice=True,
    without_predictions={"n_true": n_true, "articles": articles, **dict.fromkeys(_RANK_SUMS, 0)},
)


def _deepest_place(config: Config) -> Settings:
    return {"deepest": max(config.ranking.k)} if config.ranking else {}


HITS = State(
    name="hits",
    query="states/hits",
    reads=("true_ranks",),
    keys=("n_true", "position"),
    sums=("hits", "first_hits"),
    needed_for=ordered_models,
    settings=_deepest_place,
    by_slice=True,
    without_predictions={"n_true": n_true, "position": position, "hits": 0, "first_hits": 0},
)

GAINS = State(
    name="gains",
    query="states/gains",
    reads=("true_gains",),
    keys=("n_true", "position"),
    sums=("gain", "best_gain"),
    needed_for=lambda config, inputs: ordered_models(config, inputs) if inputs.gains else [],
    settings=_deepest_place,
    by_slice=True,
    without_predictions={
        "n_true": n_true,
        "position": position,
        "gain": 0,
        "best_gain": pl.col("best_gain"),
    },
)

SCORE_BINS = State(
    name="score_bins",
    query="states/score_bins",
    reads=("binned_cells",),
    keys=("bin",),
    sums=("tags", "true_tags", "scores", "squared_errors"),
    needed_for=ranked_models,
    without_predictions={
        "bin": UNSCORED,
        "scores": 0,
        **dict.fromkeys(["tags", "true_tags", "squared_errors"], pl.col("true_tags")),
    },
)

SCORE_STEPS = State(
    name="score_steps",
    reads=("stepped_cells",),
    keys=("topic", "held_out", "step", "is_predicted"),
    sums={"positives": is_true, "negatives": ~is_true},
    weightings=("estimated", "squared"),
    needed_for=advised_models,
)

UNVERIFIED_STEPS = replace(
    SCORE_STEPS,
    name="unverified_steps",
    reads=("unverified_steps",),
    needed_for=lambda config, inputs: advised_models(config, inputs) if config.is_masked else [],
)

HALVES = State(
    name="halves",
    reads=("halves",),
    sums={"held_out": pl.col("held_out")},
    needed_for=advised_models,
)

DAILY_SHAPES = State(
    name="daily_shapes",
    reads=SHAPES.reads,
    keys=(*SHAPES.keys, "unverified"),
    sums=SHAPES.sums,
    weightings=SHAPES.weightings,
    needed_for=lambda config, inputs: list(config.predictions) if config.dates else [],
    days=lambda config, calendar, model: calendar.watched_for(model),
    whose="watched",
)

# Without truth, each tag counts as `fp`.
DAILY_TAGS = State(
    name="daily_tags",
    reads=("watched_cells",),
    keys=("topic",),
    sums=_OUTCOMES | {"unverified": is_true.is_null()},
    weightings=("estimated", "squared"),
    needed_for=monitored_models,
    days=monitored_days,
    by_slice=True,
    whose="watched",
)

DAILY_SIZES = State(
    name="daily_sizes",
    reads=("presence",),
    sums={"articles": _EVERY_ROW, "labelled": pl.col("in_truth")},
    needed_for=monitored_models,
    days=monitored_days,
    by_slice=True,
    whose="watched",
)

_DECLARED: list[AnyState] = [
    ERROR_PAIRS,  # the slowest to add up, so the others are done meanwhile
    TALLIES,
    WEIGHTS,
    TRUE_TAGS,
    UNLISTED_TAGS,
    VOTES,
    RATERS,
    FIRST_IDS,
    STRAY_IDS,
    MENTIONED_TOPICS,
    LABELSETS,
    SHAPES,
    PAIRED_SHAPES,
    GROUPED_SHAPES,
    ANSWERS,
    BOTH_ANSWERED,
    RANKS,
    HITS,
    GAINS,
    SCORE_BINS,
    HALVES,
    TOPIC_COUNTS,
    VERIFIED,
    SCORE_STEPS,
    UNVERIFIED_STEPS,
    SCORES,
    HIERARCHY,
    WORST_ERRORS,
    DAILY_SHAPES,
    DAILY_TAGS,
    DAILY_SIZES,
]
STATES = {state.name: state for state in _DECLARED}
