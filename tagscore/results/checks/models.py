"""Checks of each model's decisions: how many tags it gives, and which it never or always gives."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import ALL, Config
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.intervals import FEWEST_ARTICLES
from tagscore.metrics.metric import fn, fp, tp
from tagscore.metrics.thresholds import Advice
from tagscore.results.advice import advice_by_model
from tagscore.results.checks.finding import Finding
from tagscore.results.metric_tables import METRICS
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import derived_from
from tagscore.results.words import count, number
from tagscore.states.merge.totals import Totals

_CARDINALITY_OFF = 0.25  # as a share of the true cardinality
_ROUNDING = 1e-12


def _by_model(metrics: pl.LazyFrame, metric: str, column: str = "value") -> dict[str, float]:
    """A metric of the whole population, for the models that have a value."""
    values = metrics.filter(slice=ALL, metric=metric).select("model", column).drop_nulls()
    return dict(values.collect().rows())


@derived_from(Config, METRICS)
def _sparsity_trap(config: Config, metrics: pl.LazyFrame) -> Iterator[Finding]:
    losses = _by_model(metrics, "hamming_loss")
    empty_losses = _by_model(metrics, "hamming_loss", "empty_baseline")
    for model in config.predictions:
        if model not in losses:
            continue
        loss, empty = losses[model], empty_losses[model]
        if loss > 0 and loss >= empty * (1 - _ROUNDING):
            yield Finding(
                model,
                "sparsity_trap",
                f"The Hamming loss of {model}, {number(loss)}, is no better than predicting "
                f"nothing ({number(empty)}). That loss is small whenever topics are sparse: judge "
                "by F1.",
            )


@derived_from(Config, Inputs, METRICS, advice_by_model)
def _cardinality(
    config: Config, inputs: Inputs, metrics: pl.LazyFrame, advice: dict[str, Advice]
) -> Iterator[Finding]:
    true_by_model = _by_model(metrics, "true_cardinality")
    predicted_by_model = _by_model(metrics, "predicted_cardinality")
    for model, spec in config.predictions.items():
        if model not in true_by_model or spec.min_precision or config.is_masked:
            continue
        true, predicted = true_by_model[model], predicted_by_model[model]
        if abs(predicted - true) <= _CARDINALITY_OFF * true * (1 + _ROUNDING):
            continue
        is_under = predicted < true
        remedy = f"Try a {'lower' if is_under else 'higher'} threshold"
        if not inputs.sources[model].filled_files:
            remedy = "It has no rows at all: check its export"
        elif model in advice and advice[model].is_better:
            remedy = "Follow the advice on its threshold"
        elif spec.has_only_an_order:
            remedy = (
                "Ask it for more topics, or raise any `top_k`"
                if is_under
                else "Try a lower `top_k`"
            )
        elif not inputs.sources[model].scored:
            remedy += " in the model, or export its scores to get advice"
        elif spec.top_k and is_under:
            remedy += " or a higher top_k"
        yield Finding(
            model,
            "under_tagging" if is_under else "over_tagging",
            f"{model} gives an article {number(predicted)} topics where truth has {number(true)}. "
            f"{remedy}.",
        )


@derived_from(Inputs, Totals)
def _never_predicted(inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    for model, counts in totals.topic_counts.items():
        if (safe := inputs.thresholds[model].only_topics) is not None:
            counts = counts.join(safe, on="topic", how="semi")
        never = counts.lazy().filter(fn > 0, tp + fp == 0).sort(-fn, "topic")
        names = totals.with_names(never).select(pl.coalesce("topic_name", "topic")).collect()
        has_rows = inputs.sources[model].filled_files
        advice = " Check their names, thresholds and training data." if has_rows else ""
        if names.height:
            yield Finding(
                model,
                "topics_never_predicted",
                f"{model} never predicts {count(names.height, 'true topic')}: "
                f"{some(names.to_series(), 3)}.{advice}",
            )


@derived_from(Config, Totals)
def _never_true(config: Config, totals: Totals) -> Iterator[Finding]:
    if config.truth is None:
        return
    is_never_true = totals.true_tags["articles"] == 0
    for model, counts in totals.topic_counts.items():
        topics = counts.filter(is_never_true, fp > totals.articles_of(model) / 2)["topic"]
        if len(topics):
            yield Finding(
                model,
                "topics_never_true",
                f"{model} gives most articles a topic that truth never has: {some(topics, 3)}. "
                "If that is a column of a wide table, or means no topic, remove it.",
            )


@derived_from(Config, scored_sums)
def _few_clusters(config: Config, scored: Scored | None) -> Iterator[Finding]:
    if scored is None:
        return
    is_large = pl.col("articles") >= FEWEST_ARTICLES
    lacking = scored.metrics.filter(is_large, pl.col("widening").is_null(), slice=ALL)["model"]
    if len(lacking):
        yield Finding(
            None,
            "few_clusters",
            f'"{config.cluster}" puts the articles into too few clusters, or too many of them into '
            f"one, so there are no intervals for {some(lacking.unique(maintain_order=True))}. "
            "articles.cluster should name the story, and be empty where that is not known.",
        )


CHECKS = (_sparsity_trap, _cardinality, _never_predicted, _never_true, _few_clusters)
