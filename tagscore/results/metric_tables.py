"""The tables of metrics: of whole slice values, of their differences, and of each topic."""

import polars as pl

from tagscore.configs.model import Config
from tagscore.metrics import scorecard
from tagscore.metrics.catalog import catalog, describe
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT, WHOLE
from tagscore.results.doubts import doubts_by_model
from tagscore.results.scoring import Scored, scored_sums
from tagscore.results.table import Table
from tagscore.states.catalog import PAIRED_SHAPES

METRICS = Table(
    name="metrics",
    key=columns.MODEL | columns.SLICE | columns.METRIC,
    values={
        "value": (NUMBER, "Null if undefined."),
        "empty_baseline": (NUMBER, "What predicting nothing scores."),
        **columns.DIRECTION,
        "articles": (WHOLE, "The judged articles in the slice value and the model's period."),
        **columns.interval(),
    },
    reads=(scored_sums,),
    derive=lambda scored: scored.metrics if scored else None,
)


def _describe_metrics(config: Config, scored: Scored | None) -> pl.DataFrame:
    present = set(scored.metrics["metric"]) if scored else set()
    return describe(catalog(config)).filter(pl.col("metric").is_in(present))


METRIC_CATALOG = Table(
    name="metric_catalog",
    key={"metric": (TEXT, "The metric's name.")},
    values={
        "title": (TEXT, "Its name for people."),
        "description": (TEXT, "What it measures."),
        **columns.DIRECTION,
    },
    reads=(Config, scored_sums),
    derive=_describe_metrics,
)


def _compare_models(
    config: Config, scored: Scored, doubts: dict[str, str], paired: pl.LazyFrame
) -> pl.DataFrame:
    reference = config.reference
    pairs = pl.concat(
        scorecard.beside(scored.shared_by(model, reference).metrics, model, reference).with_columns(
            doubt=pl.lit(doubts.get(model) or doubts.get(reference), TEXT)
        )
        for model in config.compared_models
    )
    return scorecard.compare(pairs, paired, catalog(config), scored.scoring)


COMPARISONS = Table(
    name="comparisons",
    key=columns.MODEL | columns.SLICE | columns.METRIC,
    values={
        "compared_to": (TEXT, "The reference model."),
        "difference": (NUMBER, "The model's value less the reference's."),
        **columns.interval(),
        **columns.DIRECTION,
        "articles": (WHOLE, "Those that both models cover, on which both are judged here."),
        "doubt": (TEXT, "The code of a finding that makes this unfit for a verdict, or null."),
    },
    reads=(Config, scored_sums, doubts_by_model, PAIRED_SHAPES),
    derive=_compare_models,
)


TOPIC_METRICS = Table(
    name="topic_metrics",
    key=columns.MODEL | columns.SLICE | columns.TOPIC,
    values={
        **columns.TOPIC_NAME,
        **columns.COUNTS,
        "tn": (WHOLE, "Articles where the topic is neither true nor predicted."),
        "support": (WHOLE, "Articles where the topic is true."),
        "precision": (NUMBER, "Null if the topic is never predicted."),
        "recall": (NUMBER, "Null if the topic is never true."),
        "f1": (NUMBER, "Null if the topic is neither true nor predicted anywhere."),
        "cost": (NUMBER, "The summed `costs` of its invented and missed tags."),
        **columns.interval("precision_"),
        **columns.interval("recall_"),
        "average_precision": (NUMBER, "For scored models, in the slice `all`."),
        "roc_auc": (NUMBER, "For scored models, in the slice `all`."),
        **columns.ESTIMATES,
    },
    reads=(Config, scored_sums),
    derive=lambda config, scored: scored.topics if scored and config.truth else None,
)
