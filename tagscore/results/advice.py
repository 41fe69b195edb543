"""The tables about thresholds: what each one would give, and which to use."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.metric import estimated, estimated_support
from tagscore.metrics.thresholds import CELL_SUMS, Advice, Steps, advise, curve
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT
from tagscore.results.table import Table, derived_from
from tagscore.states.catalog import HALVES, SCORE_STEPS
from tagscore.states.scores import SCORES, score_range
from tagscore.states.totals import Totals

MOST_CURVE_POINTS = 1_000_000  # per model; the topics with most true tags get a curve


@derived_from(Config, Totals, SCORES, SCORE_STEPS, HALVES)
def _steps(
    config: Config,
    totals: Totals,
    scores: dict[str, pl.LazyFrame],
    cells: pl.LazyFrame,
    halves: pl.LazyFrame,
) -> dict[str, Steps]:
    """For each ranked model that scores any cell of the run."""
    steps = {}
    for model in scores:
        if score_range(scores[model]) is None:
            continue
        topics = _topics_with_a_curve(config, totals.topic_counts[model])
        numbered = cells.filter(model=model).join(topics.lazy(), on="topic", how="left")
        keys = pl.col("number").fill_null(0), "held_out", "step", "is_predicted"
        added = numbered.group_by(keys).agg(CELL_SUMS.sum()).collect()
        held_out = halves.filter(model=model).select(estimated("held_out")).collect().item()
        steps[model] = Steps(added, topics, held_out)
    return steps


def _topics_with_a_curve(config: Config, counts: pl.DataFrame) -> pl.DataFrame:
    """Their number and topic. Number 0, with a null topic, stands for all of the others."""
    assert config.ranking
    costed = [config.rename(topic) for topic in config.costs.topics] if config.costs else []
    support = estimated_support.round_sig_figs(12)
    by_priority = counts.sort(~pl.col("topic").is_in(costed), -support, "topic")
    chosen = by_priority["topic"].head(MOST_CURVE_POINTS // len(config.ranking.thresholds)).sort()
    others = pl.Series("topic", [None], pl.String)
    return pl.concat([others, chosen]).to_frame().with_row_index("number")


def _draw_curves(
    config: Config, totals: Totals, steps: dict[str, Steps] | None
) -> pl.LazyFrame | None:
    if not (steps and config.ranking):
        return None
    tables = []
    for model, model_steps in steps.items():
        points = curve(model_steps.cells, config.ranking.thresholds)
        counts = pl.sum(*columns.COUNTS, *columns.ESTIMATES)
        whole = points.group_by("threshold").agg(counts).sort("threshold")
        topics = points.join(
            model_steps.topics.drop_nulls().lazy(), on="number", maintain_order="left"
        )
        tables.append(pl.concat([whole, topics], how="diagonal").with_columns(model=pl.lit(model)))
    return totals.with_names(pl.concat(tables))


THRESHOLD_CURVE = Table(
    name="threshold_curve",
    key={
        **columns.MODEL,
        "topic": (TEXT, "Null for all topics at once."),
        "threshold": (NUMBER, "A point of the grid."),
    },
    values=columns.TOPIC_NAME | columns.COUNTS | columns.ESTIMATES,
    nullable_keys=("topic",),
    reads=(Config, Totals, _steps),
    derive=_draw_curves,
)


@derived_from(Config, Inputs, _steps)
def advice_by_model(
    config: Config, inputs: Inputs, steps: dict[str, Steps] | None
) -> dict[str, Advice]:
    advice = {}
    for model, model_steps in (steps or {}).items():
        assert config.ranking
        # Under top_k, one topic's threshold changes which others fit, which the steps do not show.
        tune_topics = config.predictions[model].top_k is None
        present = inputs.thresholds[model].default
        advice[model] = advise(model_steps, config.ranking.thresholds, present, config, tune_topics)
    return advice


def _list_thresholds(totals: Totals, advice: dict[str, Advice]) -> pl.LazyFrame | None:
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
        tables.append(rows.with_columns(model=pl.lit(model), objective=pl.lit(advised.objective)))
    return totals.with_names(pl.concat(tables).lazy()) if tables else None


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
    },
    nullable_keys=("topic",),
    reads=(Totals, advice_by_model),
    derive=_list_thresholds,
)
