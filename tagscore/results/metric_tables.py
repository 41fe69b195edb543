"""The tables of metrics: of whole slice values, of their differences, and of each topic."""

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.metrics import intervals, jackknife, scorecard
from tagscore.metrics.catalog import catalog, describe
from tagscore.metrics.thresholds import objective
from tagscore.results import columns
from tagscore.results.advice import advised_differences
from tagscore.results.checks.unverified import UNVERIFIED_TAGS, unverified_places
from tagscore.results.columns import FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.doubts import Doubts, found_doubts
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
    config: Config,
    scored: Scored,
    doubts: Doubts,
    advised: dict[str, float],
    paired: pl.LazyFrame,
) -> pl.DataFrame:
    reference = config.reference
    is_objective = (pl.col("slice") == ALL) & (pl.col("metric") == objective(config))
    tables = []
    for model in config.compared_models:
        shared, doubt = scored.shared_by(model, reference), doubts.about(model, reference)
        rows = scorecard.compare(
            scorecard.beside(shared.metrics, model, reference),
            paired.filter(model=model),
            catalog(config),
            scored.scoring,
            jackknife.paired_variances(shared.replicates, model, reference),
            shared.groups.against(reference),
        )
        places = unverified_places(config, shared.sums).filter(
            pl.col("model").is_in([model, reference])
        )
        is_unverified = pl.struct(*columns.SLICE).is_in(
            places[*columns.SLICE].to_struct().implode()
        )
        rows = rows.with_columns(
            doubt=pl.lit(doubt and doubt.code, TEXT).fill_null(
                pl.when(is_unverified).then(pl.lit(UNVERIFIED_TAGS))
            ),
            advised_difference=pl.when(is_objective).then(pl.lit(advised.get(model), NUMBER)),
        )
        tables.append(intervals.with_beyond_noise(rows))
    return pl.concat(tables).sort("model", maintain_order=True)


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
        "advised_difference": (
            NUMBER,
            "For the advice's objective in the slice `all`: the difference on held-out articles, "
            "once each scored model has its advised thresholds.",
        ),
        "beyond_noise": (
            FLAG,
            "Whether it is statistically significant, allowing for the number of values in the "
            "slice. False if there is a `doubt` or no interval.",
        ),
        "draws": (
            TEXT,
            "What the interval takes to be independent: `articles`, `days` or `clusters`.",
        ),
    },
    reads=(Config, scored_sums, found_doubts, advised_differences, PAIRED_SHAPES),
    derive=_compare_models,
)


def overturned(comparisons: pl.LazyFrame) -> pl.LazyFrame:
    """The comparisons that advised thresholds turn round.

    They gain the model that is `behind` today, the one `ahead`, and the `lead` that the first has
    afterwards.
    """
    difference, advised = pl.col("difference"), pl.col("advised_difference")
    is_behind = pl.when("higher_is_better").then(difference < 0).otherwise(difference > 0)
    is_turned = difference.round(12) * advised.round(12) < 0  # a tie is none, however it rounds
    return comparisons.filter(is_turned, pl.col("doubt").is_null()).with_columns(
        behind=pl.when(is_behind).then("model").otherwise("compared_to"),
        ahead=pl.when(is_behind).then("compared_to").otherwise("model"),
        lead=advised.abs(),
    )


TOPIC_METRICS = Table(
    name="topic_metrics",
    key=columns.MODEL | columns.SLICE | columns.TOPIC,
    values={
        **columns.TOPIC_NAME,
        **columns.COUNTS,
        "tn": (WHOLE, "True negatives: articles where the topic is neither true nor predicted."),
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
        "in_macro": (FLAG, "False if only other models mention it, so macro averages omit it."),
    },
    reads=(Config, scored_sums),
    derive=lambda config, scored: scored.topics if scored and config.truth else None,
)
