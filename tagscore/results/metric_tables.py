"""The tables of metrics: of whole slice values, of their differences, and of each topic."""

import polars as pl

from tagscore.configs.model import ALL, Config
from tagscore.metrics import scorecard
from tagscore.metrics.catalog import catalog, describe
from tagscore.metrics.metric import GROUP, articles, fn, fp, tp
from tagscore.metrics.ranking import AREAS
from tagscore.metrics.scorecard import Scoring, StateSums
from tagscore.metrics.topics import score_topics, topic_costs
from tagscore.results import columns
from tagscore.results.columns import NUMBER, TEXT, WHOLE
from tagscore.results.table import Table, derived_from
from tagscore.states.catalog import PAIRED_SHAPES, SHAPES, STATES, TOPIC_COUNTS
from tagscore.states.merging import Sums
from tagscore.states.scores import SCORES
from tagscore.states.state import State
from tagscore.states.totals import Totals


@derived_from(SHAPES)
def slice_sizes(shapes: pl.LazyFrame) -> pl.DataFrame:
    """One row per model and slice value, with its articles."""
    return shapes.group_by(GROUP).agg(articles.sum()).collect()


@derived_from(Config, Totals)
def _scoring(config: Config, totals: Totals) -> Scoring:
    return Scoring(config, totals.vocabulary.height)


@derived_from(_scoring, Sums, slice_sizes)
def _scorecard(scoring: Scoring, sums: Sums, sizes: pl.DataFrame) -> pl.DataFrame:
    """Each metric names the state that it reads, so this takes all sums."""
    metrics, states = catalog(scoring.config), {}
    for name in dict.fromkeys(metric.formula.state for metric in metrics):
        state = STATES[name]
        if state.without_predictions is None:
            raise LookupError(f"A metric reads the state {name}: give it `without_predictions`.")
        if by_model := sums.by_source(state):
            rows = pl.concat(by_model.values())
            if isinstance(state, State):
                rows = _with_zeros(state, rows, sizes.filter(pl.col("model").is_in([*by_model])))
            states[name] = StateSums(rows, state.without_predictions)
    return scorecard.score(states, sizes, metrics, scoring)


def _with_zeros(state: State, rows: pl.LazyFrame, sizes: pl.DataFrame) -> pl.LazyFrame:
    """A slice value in which the state counted nothing gets a row of zeros, and so its metrics."""
    if not state.by_slice:
        raise LookupError(f"A metric reads the state {state.name}: give it `by_slice`.")
    absent = sizes.lazy().select(GROUP).join(rows.select(GROUP).unique(), on=GROUP, how="anti")
    types = rows.collect_schema()
    zeros = absent.with_columns(pl.lit(0, types[name]).alias(name) for name in state.sums)
    return pl.concat([rows, zeros.collect().lazy()], how="diagonal")


METRICS = Table(
    name="metrics",
    key=columns.MODEL | columns.SLICE | columns.METRIC,
    values={
        "value": (NUMBER, "Null if undefined."),
        "empty_baseline": (NUMBER, "What predicting nothing scores."),
        **columns.DIRECTION,
        "articles": (WHOLE, "The articles in the slice value."),
        **columns.interval(),
    },
    reads=(_scorecard,),
    derive=lambda values: values,
)


def _describe_metrics(config: Config, values: pl.DataFrame) -> pl.DataFrame:
    return describe(catalog(config)).filter(pl.col("metric").is_in(set(values["metric"])))


METRIC_CATALOG = Table(
    name="metric_catalog",
    key={"metric": (TEXT, "The metric's name.")},
    values={
        "title": (TEXT, "Its name for people."),
        "description": (TEXT, "What it measures."),
        **columns.DIRECTION,
    },
    reads=(Config, _scorecard),
    derive=_describe_metrics,
)


def _compare_models(scoring: Scoring, values: pl.DataFrame, paired: pl.LazyFrame) -> pl.DataFrame:
    return scorecard.compare(values, paired, catalog(scoring.config), scoring)


COMPARISONS = Table(
    name="comparisons",
    key=columns.MODEL | columns.SLICE | columns.METRIC,
    values={
        "compared_to": (TEXT, "The reference model."),
        "difference": (NUMBER, "The model's value less the reference's."),
        **columns.interval(),
        **columns.DIRECTION,
    },
    reads=(_scoring, _scorecard, PAIRED_SHAPES),
    derive=_compare_models,
)


def _score_each_topic(
    scoring: Scoring,
    totals: Totals,
    sizes: pl.DataFrame,
    counts: pl.LazyFrame,
    scores: dict[str, pl.LazyFrame],
) -> pl.LazyFrame:
    """The whole population has all L topics. A slice value has those that it has tags of."""
    tables = []
    for model in sorted(totals.topic_counts):
        whole = totals.topic_counts[model].lazy()
        whole = whole.with_columns(model=pl.lit(model), slice=pl.lit(ALL), slice_value=pl.lit(ALL))
        if model in scores:
            areas = scoring.prepare(scores[model]).select("topic", **AREAS)
            whole = whole.join(areas, on="topic", how="left", maintain_order="left")
        else:
            whole = whole.with_columns(pl.lit(None, NUMBER).alias(name) for name in AREAS)
        sliced = counts.filter(pl.col("slice") != ALL, tp + fp + fn > 0, model=model)
        tables += [whole, sliced]
    rows = pl.concat(tables, how="diagonal").with_columns(topic_costs(scoring.config))
    rows = rows.join(sizes.lazy(), on=GROUP, how="left", maintain_order="left")
    return totals.with_names(score_topics(rows))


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
    },
    reads=(_scoring, Totals, slice_sizes, TOPIC_COUNTS, SCORES),
    derive=_score_each_topic,
)
