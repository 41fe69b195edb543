"""Findings about a model's decisions and scores."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.inputs import Predictions
from tagscore.configs.model import config_key
from tagscore.metrics.metric import fn, fp, tp
from tagscore.metrics.thresholds import FEWEST_POSITIVES, Advice
from tagscore.outputs.draft import Draft
from tagscore.results.evidence import Evidence, Finding
from tagscore.results.words import count, number
from tagscore.shards.rules import Decision
from tagscore.states.scores import Scores

_CARDINALITY_OFF = 0.25


def find(draft: Draft, evidence: Evidence, advice: dict[str, Advice]) -> Iterator[Finding]:
    config = draft.run.config
    for model in config.predictions:
        yield from _decisions(
            draft, model, evidence.states.counting.models[model], advice.get(model)
        )
        yield from _never_predicted(draft, model)
        yield from _never_true(draft, model)
    for model, advised in advice.items():
        scores = evidence.sums.scores[model]
        assert config.ranking and scores.lowest is not None and scores.highest is not None
        if config.ranking.grid is None and (scores.lowest < 0 or scores.highest > 1):
            yield Finding(
                model,
                "scores_outside_grid",
                f"The scores of {model} run from {scores.lowest:.3g} to {scores.highest:.3g}, but "
                "curves and advice cover 0.01 to 0.99. Set ranking.grid to thresholds in that "
                f"range, and check {config_key(model)}.threshold.",
            )
        cut_off = _cut_off(model, advised, scores, config.ranking.thresholds)
        if advised.is_better:
            title = draft.scan("metric_catalog").filter(metric=advised.objective).collect()["title"]
            words = _advice(model, config.predictions[model], advised, title.item())
            yield Finding(model, "better_threshold", f"{words} {cut_off}".strip())
        elif cut_off:
            yield Finding(model, "scores_cut_off", cut_off)


def _decisions(
    draft: Draft, model: str, decision: Decision, advice: Advice | None
) -> Iterator[Finding]:
    table = draft.whole("metrics").filter(model=model).collect()
    metrics = table.rows_by_key("metric", named=True, unique=True)
    loss, empty = (metrics["hamming_loss"][it] for it in ("value", "empty_baseline"))
    if loss > 0 and loss >= empty * (1 - 1e-12):
        yield Finding(
            model,
            "sparsity_trap",
            f"The Hamming loss of {model}, {number(loss)}, is no better than predicting nothing "
            f"({number(empty)}). That loss is small whenever topics are sparse: judge by F1.",
        )
    true, predicted = (metrics[f"{it}_cardinality"]["value"] for it in ("true", "predicted"))
    if abs(predicted - true) > _CARDINALITY_OFF * true * (1 + 1e-12):
        code, side = ("under", "lower") if predicted < true else ("over", "higher")
        remedy = f"Try a {side} threshold"
        if advice and advice.is_better:
            remedy = "Follow the advice on its threshold"
        elif not decision.scored:
            remedy += " in the model, or export its scores to get advice"
        elif decision.top_k and code == "under":
            remedy += " or a higher top_k"
        yield Finding(
            model,
            f"{code}_tagging",
            f"{model} gives an article {number(predicted)} topics where truth has {number(true)}. "
            f"{remedy}.",
        )


def _never_predicted(draft: Draft, model: str) -> Iterator[Finding]:
    never = draft.whole("topic_metrics").filter(fn > 0, tp + fp == 0, model=model)
    names = (
        never.sort(-fn, "topic").select(pl.coalesce("topic_name", "topic")).collect().to_series()
    )
    if len(names):
        yield Finding(
            model,
            "topics_never_predicted",
            f"{model} never predicts {count(len(names), 'true topic')}: {some(names, 3)}. "
            "Check their names, thresholds and training data.",
        )


def _never_true(draft: Draft, model: str) -> Iterator[Finding]:
    rows = draft.whole("topic_metrics").filter(tp + fn == 0, fp > pl.col("tn"), model=model)
    if len(topics := rows.select("topic").collect().to_series()):
        yield Finding(
            model,
            "topics_never_true",
            f"{model} gives most articles a topic that truth never has: {some(topics, 3)}. "
            "If that is a column of a wide table, or means no topic, remove it.",
        )


def _advice(model: str, spec: Predictions, advice: Advice, objective: str) -> str:
    key, threshold = config_key(model), f"{advice.threshold:.15g}"
    rule, value = f"at {threshold}", advice.with_global
    remedy = f"{key}.threshold: {threshold}" + " and remove its `thresholds`" * bool(
        spec.thresholds
    )
    if advice.per_topic:
        rule, value = f"with a threshold per topic ({threshold} for rare ones)", advice.with_tuned
        remedy = f"{key}.thresholds to a copy of this run's thresholds.parquet"
        remedy += " and remove its `threshold`" * (spec.threshold is not None)
    return (
        f"{model} does better {rule}: {objective} goes from {number(advice.present)} to "
        f"{number(value)} on articles that took no part in the choice. Set {remedy}."
    )


def _cut_off(model: str, advice: Advice, scores: Scores, grid: list[float]) -> str:
    """A sentence, if the best threshold lies at or below the lowest score in the file."""
    whole = scores.areas.filter(pl.col("topic").is_null())
    unscored = (whole["positives"] - whole["scored_true"]).item()
    lowest = scores.lowest or 0
    below = [threshold for threshold in grid if threshold < lowest - 1e-6]
    at_the_edge = len(below) > 0 and advice.threshold <= grid[min(len(below), len(grid) - 1)]
    if not at_the_edge or unscored < FEWEST_POSITIVES:
        return ""
    return (
        f"The rows of {model} are cut off at a score of {lowest:.3g}, and a lower threshold may "
        "be better still: export lower scores to find out."
    )
