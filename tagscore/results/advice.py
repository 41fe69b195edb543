"""The tables about thresholds: what each one would give, and which to use."""

from dataclasses import replace

import polars as pl
import polars.selectors as cs

from tagscore.configs.model import ALL, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.side_tables.thresholds import DEFAULT_THRESHOLD, Thresholds
from tagscore.metrics.metric import estimated, estimated_support, squared
from tagscore.metrics.operating_points import operating_points
from tagscore.metrics.thresholds import CELL_SUMS, Advice, Steps, advise, curve, held_out_value
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import Table, derived_from
from tagscore.states.catalog import HALVES, SCORE_STEPS, SHAPES, UNVERIFIED_STEPS
from tagscore.states.custom.scores import SCORES, score_range
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

MOST_CURVE_POINTS = 1_000_000  # per model; the topics with most true tags get a curve


@derived_from(Config, Sums, scored_sums, SCORES)
def _steps(
    config: Config, sums: Sums, scored: Scored, scores: dict[str, pl.LazyFrame]
) -> dict[str, Steps]:
    """For each ranked model that scores any cell of the run. They are those to choose by."""
    return {
        model: replace(
            _read_steps(sums, model, _topics_with_a_curve(config, counts)),
            widening=scored.widening(model),
        )
        for model, counts in sums.totals.topic_counts.items()
        if model in scores and score_range(scores[model])
    }


def _read_steps(sums: Sums, model: str, topics: pl.DataFrame, to_choose_by: bool = True) -> Steps:
    """Under a mask, a lower threshold would get its unverified tags for free. So where one is
    chosen, those count as false."""
    cells, halves = (sums.by_source(state)[model] for state in (SCORE_STEPS, HALVES))
    if to_choose_by and (unverified := sums.by_source(UNVERIFIED_STEPS)):
        cells = pl.concat([cells, unverified[model]])
    numbered = cells.join(topics.lazy(), on="topic", how="left")
    keys = pl.col("number").fill_null(0), "held_out", "step", "is_predicted"
    added = numbered.group_by(keys).agg(CELL_SUMS.sum()).collect()
    return Steps(added, topics, halves.select(estimated("held_out").sum()).collect().item())


def _topics_with_a_curve(config: Config, counts: pl.DataFrame) -> pl.DataFrame:
    """Their number and topic. Number 0, with a null topic, stands for all of the others."""
    assert config.ranking
    costed = [config.rename(topic) for topic in config.costs.topics] if config.costs else []
    support = estimated_support.round_sig_figs(12)
    by_priority = counts.sort(~pl.col("topic").is_in(costed), -support, "topic")
    chosen = by_priority["topic"].head(MOST_CURVE_POINTS // len(config.ranking.thresholds)).sort()
    others = pl.Series("topic", [None], pl.String)
    return pl.concat([others, chosen]).to_frame().with_row_index("number")


@derived_from(Config, _steps)
def _curves(config: Config, steps: dict[str, Steps]) -> dict[str, pl.LazyFrame]:
    """By model: its points for all topics at once, with a null topic, and then each topic's."""
    curves = {}
    for model, model_steps in steps.items():
        assert config.ranking
        points = curve(model_steps.cells, config.ranking.thresholds)
        whole = points.group_by("threshold").agg(cs.ends_with("tp", "fp", "fn").sum())
        topics = model_steps.topics.drop_nulls().lazy()
        by_topic = points.join(topics, on="number", maintain_order="left")
        curves[model] = pl.concat([whole.sort("threshold"), by_topic], how="diagonal")
    return curves


def _list_curves(
    config: Config, sums: Sums, steps: dict[str, Steps], curves: dict[str, pl.LazyFrame]
) -> pl.LazyFrame | None:
    if config.is_masked:
        of_listed = {
            model: _read_steps(sums, model, each.topics, to_choose_by=False)
            for model, each in steps.items()
        }
        curves = _curves.derive(config, of_listed)
    return _of_all_models(sums.totals, curves)


def _of_all_models(totals: Totals, by_model: dict[str, pl.LazyFrame]) -> pl.LazyFrame | None:
    tables = [rows.with_columns(model=pl.lit(model)) for model, rows in by_model.items()]
    return totals.with_names(pl.concat(tables)) if tables else None


THRESHOLD_CURVE = Table(
    name="threshold_curve",
    key={
        **columns.MODEL,
        "topic": (TEXT, "Null for all topics at once."),
        "threshold": (NUMBER, "A point of the grid."),
    },
    values=columns.TOPIC_NAME | columns.COUNTS | columns.ESTIMATES,
    nullable_keys=("topic",),
    reads=(Config, Sums, _steps, _curves),
    derive=_list_curves,
)


def _find_operating_points(
    config: Config,
    totals: Totals,
    scored: Scored,
    curves: dict[str, pl.LazyFrame],
    shapes: pl.LazyFrame,
) -> pl.LazyFrame | None:
    if not (config.ranking and (targets := config.ranking.precisions)):
        return None
    usual_weight = squared("articles").sum() / estimated("articles").sum()
    weights = dict(shapes.filter(slice=ALL).group_by("model").agg(usual_weight).collect().rows())
    points = {
        model: operating_points(curves[model], targets, weights[model], scored.widening(model))
        for model in curves
    }
    return _of_all_models(totals, points)


OPERATING_POINTS = Table(
    name="operating_points",
    key={
        **columns.MODEL,
        "topic": (TEXT, "Null for one threshold on all topics."),
        "min_precision": (NUMBER, "A target from `ranking.precisions`."),
    },
    values={
        "threshold": (NUMBER, "The lowest that reaches it on these articles; null if none does."),
        "precision": (NUMBER, "At `threshold`."),
        "recall": (NUMBER, "At `threshold`."),
        "safe_threshold": (NUMBER, "The lowest whose one-sided 95% bound reaches it, or null."),
        "safe_recall": (NUMBER, "At `safe_threshold`."),
        **columns.TOPIC_NAME,
    },
    nullable_keys=("topic",),
    reads=(Config, Totals, scored_sums, _curves, SHAPES),
    derive=_find_operating_points,
)


@derived_from(Config, Inputs, _steps)
def advice_by_model(config: Config, inputs: Inputs, steps: dict[str, Steps]) -> dict[str, Advice]:
    advice = {}
    for model, model_steps in steps.items():
        assert config.ranking
        # Under top_k, one topic's threshold changes which others fit, which the steps do not show.
        tune_topics = config.predictions[model].top_k is None
        present = inputs.thresholds[model].default
        present = DEFAULT_THRESHOLD if present is None else present
        advice[model] = advise(model_steps, config.ranking.thresholds, present, config, tune_topics)
    return advice


def _list_thresholds(
    inputs: Inputs, totals: Totals, advice: dict[str, Advice]
) -> pl.LazyFrame | None:
    tables = []
    for model, advised in advice.items():
        overall = {
            "threshold": advised.threshold,
            "held_out_present": advised.present,
            "held_out_global": advised.with_global,
            "held_out_tuned": advised.with_tuned,
        }
        global_row = pl.DataFrame([overall], dict.fromkeys(overall, NUMBER))
        rows = pl.concat([global_row, advised.topics.sort("topic")], how="diagonal")
        rows = _with_present(rows, inputs.thresholds[model])
        tables.append(rows.with_columns(model=pl.lit(model), objective=pl.lit(advised.objective)))
    return totals.with_names(pl.concat(tables).lazy()) if tables else None


def _with_present(rows: pl.DataFrame, present: Thresholds) -> pl.DataFrame:
    threshold = pl.lit(present.default, NUMBER)
    if present.by_topic is not None and present.by_topic.height:
        topics, own = present.by_topic.get_columns()
        threshold = pl.col("topic").replace_strict(topics, own, default=threshold)
    return rows.with_columns(present_threshold=threshold)


THRESHOLDS = Table(
    name="thresholds",
    key={**columns.MODEL, "topic": (TEXT, "Null for the global threshold.")},
    values={
        **columns.TOPIC_NAME,
        "threshold": (NUMBER, "The threshold to use."),
        "tuned_threshold": (NUMBER, "The topic's own best; null if it is too rare."),
        "objective": (TEXT, "The metric that the advice improves."),
        "held_out_present": (NUMBER, "Global row: the objective with today's settings."),
        "held_out_global": (NUMBER, "Global row: the objective with the global threshold."),
        "held_out_tuned": (NUMBER, "Global row: the objective with the tuned thresholds."),
        "present_threshold": (NUMBER, "The one that this run used; null for never."),
    },
    nullable_keys=("topic",),
    reads=(Inputs, Totals, advice_by_model),
    derive=_list_thresholds,
)


@derived_from(Config, Sums, advice_by_model)
def advised_differences(config: Config, sums: Sums, advice: dict[str, Advice]) -> dict[str, float]:
    """Each model's objective less the reference's, once those that gain by their advice follow it.

    Both are judged on the held-out half of the articles that they share.
    """

    def value(model: str, shared: Sums) -> float | None:
        topics = _topics_with_a_curve(config, sums.totals.topic_counts[model])
        follows = not config.predictions[model].min_precision  # that is a choice, not an oversight
        advised = advice[model] if follows and model in advice and advice[model].gains else None
        return held_out_value(_read_steps(shared, model, topics), advised, config)

    differences = {}
    for model in config.compared_models:
        pair = model, config.reference
        if advice.keys() & set(pair):
            own, other = (value(each, sums.shared_by(*pair)) for each in pair)
            if own is not None and other is not None:
                differences[model] = own - other
    return differences
