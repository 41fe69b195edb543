"""The published tables: a contract. Columns may be added at the end, but never changed."""

from dataclasses import dataclass

import polars as pl

FORMAT_VERSION = 1

TEXT, WHOLE, NUMBER, FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
DATE, MOMENT = pl.Date(), pl.Datetime("us", "UTC")
Columns = dict[str, tuple[pl.DataType, str]]

_RUN: Columns = {
    "run_id": (TEXT, "The run. Ids sort by start time."),
    "name": (TEXT, "The config's name."),
    "as_of": (DATE, "The date that the run is for."),
}
_MODEL: Columns = {"model": (TEXT, "The model's name in the config.")}
_SOURCE: Columns = {"source": (TEXT, "`truth` or a model.")}
_SLICE: Columns = _MODEL | {
    "slice": (TEXT, "What the articles are split by; `all` for the whole population."),
    "slice_value": (TEXT, "Which part of that split; `all` for the whole population."),
}
_METRIC: Columns = {"metric": (TEXT, "A name from `metric_catalog`.")}
_TOPIC: Columns = {"topic": (TEXT, "The topic, after aliases.")}
_TOPIC_NAME: Columns = {"topic_name": (TEXT, "The topic's name in `topics`, if it has one.")}
_DIRECTION: Columns = {"higher_is_better": (FLAG, "Null if neither direction is better.")}
_COUNTS: Columns = {
    "tp": (WHOLE, "Tags that are true and predicted."),
    "fp": (WHOLE, "Invented tags: predicted but not true."),
    "fn": (WHOLE, "Missed tags: true but not predicted."),
}


def _interval(prefix: str = "") -> Columns:
    return {
        f"{prefix}{end}": (NUMBER, f"The {end} end of a 95% interval; null if none is sound.")
        for end in ("lower", "upper")
    }


@dataclass(frozen=True)
class Table:
    own_key: Columns
    others: Columns
    nullable_keys: tuple[str, ...] = ()

    @property
    def key(self) -> list[str]:
        return ["run_id", *self.own_key]

    @property
    def columns(self) -> Columns:
        return _RUN | self.own_key | self.others

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: kind for name, (kind, _) in self.columns.items()})


TABLES = {
    "runs": Table(
        {},
        {
            "started_at": (MOMENT, "When the run started."),
            "finished_at": (MOMENT, "When its numbers were ready."),
            "articles": (WHOLE, "N, the size of the population."),
            "topics": (WHOLE, "L, the number of topics."),
            "plan": (TEXT, "`aligned` or `hashed`."),
            "shards": (WHOLE, "How many shards were added up."),
            "shards_reused": (WHOLE, "How many of them an earlier run had counted."),
            "config": (TEXT, "The settings, as JSON."),
            "version": (TEXT, "The version of tagscore."),
            "format_version": (WHOLE, "The version of these tables."),
        },
    ),
    "metrics": Table(
        _SLICE | _METRIC,
        {
            "value": (NUMBER, "Null if undefined."),
            "empty_baseline": (NUMBER, "What predicting nothing scores."),
            **_DIRECTION,
            "articles": (WHOLE, "The articles in the slice value."),
            **_interval(),
        },
    ),
    "topic_metrics": Table(
        _SLICE | _TOPIC,
        {
            **_TOPIC_NAME,
            **_COUNTS,
            "tn": (WHOLE, "Articles where the topic is neither true nor predicted."),
            "support": (WHOLE, "Articles where the topic is true."),
            "precision": (NUMBER, "Null if the topic is never predicted."),
            "recall": (NUMBER, "Null if the topic is never true."),
            "f1": (NUMBER, "Null if the topic is neither true nor predicted anywhere."),
            "cost": (NUMBER, "The summed `costs` of its invented and missed tags."),
            **_interval("precision_"),
            **_interval("recall_"),
            "average_precision": (NUMBER, "For scored models, in the slice `all`."),
            "roc_auc": (NUMBER, "For scored models, in the slice `all`."),
        },
    ),
    "traits": Table(
        _SOURCE | {"trait": (TEXT, "A property of the source's tags, such as `cardinality`.")},
        {"value": (NUMBER, "Null if undefined.")},
    ),
    "topic_traits": Table(
        _SOURCE | _TOPIC,
        {
            **_TOPIC_NAME,
            "articles": (WHOLE, "Articles that the source gives the topic."),
            "irlbl": (NUMBER, "The commonest topic's articles divided by this one's."),
            "scumble": (NUMBER, "Mean SCUMBLE of its articles."),
        },
    ),
    "metric_catalog": Table(
        {"metric": (TEXT, "The metric's name.")},
        {
            "title": (TEXT, "Its name for people."),
            "description": (TEXT, "What it measures."),
            **_DIRECTION,
        },
    ),
    "findings": Table(
        {
            "model": (TEXT, "Null if the finding is about the whole run."),
            "code": (TEXT, "The kind of finding."),
        },
        {
            "level": (TEXT, "`warning` or `info`."),
            "message": (TEXT, "What was found, and what to do."),
        },
        nullable_keys=("model",),
    ),
    "inputs": Table(
        {
            "source": (TEXT, "`truth`, `articles` or a model."),
            "partition": (TEXT, "Like `date=2026-03-01`; `all` for files outside partitions."),
        },
        {
            "files": (WHOLE, "0 if the partition was removed."),
            "rows": (WHOLE, "As pairs, after lists and wide tables are unpacked."),
            "changed": (FLAG, "Whether it differs from the last run of the same name."),
            "change": (TEXT, "`added`, `rewritten`, `removed` or null."),
            "fingerprint": (TEXT, "Changes whenever its files do."),
        },
    ),
    "gates": Table(
        {"gate": (WHOLE, "Its position in the config, from 1."), **_SLICE},
        {
            **_METRIC,
            "topic": (TEXT, "Null unless the gate is on one topic."),
            "value": (NUMBER, "Null if missing, which fails."),
            "bound": (NUMBER, "The bound that it broke, or else the nearest one."),
            "passed": (FLAG, "Whether it passed."),
            "message": (TEXT, "The outcome in words."),
        },
        nullable_keys=("slice_value",),
    ),
    "threshold_curve": Table(
        {
            **_MODEL,
            "topic": (TEXT, "Null for all topics at once."),
            "threshold": (NUMBER, "A point of the grid."),
        },
        _TOPIC_NAME | _COUNTS,
        nullable_keys=("topic",),
    ),
    "thresholds": Table(
        _MODEL | {"topic": (TEXT, "Null for the global threshold.")},
        {
            **_TOPIC_NAME,
            "threshold": (NUMBER, "The threshold to use."),
            "tuned_threshold": (NUMBER, "The topic's own best; null if it is too rare."),
            "objective": (TEXT, "The metric that the advice improves."),
            "held_out_present": (NUMBER, "Global row: the objective with today's settings."),
            "held_out_global": (NUMBER, "Global row: the objective with the global threshold."),
            "held_out_tuned": (NUMBER, "Global row: the objective with the tuned thresholds."),
        },
        nullable_keys=("topic",),
    ),
    "comparisons": Table(
        _SLICE | _METRIC,
        {
            "compared_to": (TEXT, "The reference model."),
            "difference": (NUMBER, "The model's value less the reference's."),
            **_interval(),
            **_DIRECTION,
        },
    ),
    "confusions": Table(
        {
            **_MODEL,
            "missed": (TEXT, "The topic that is true but not predicted."),
            "invented": (TEXT, "The topic that is predicted but not true."),
        },
        {
            "articles": (WHOLE, "The articles with both errors."),
            "missed_name": (TEXT, "The missed topic's name."),
            "invented_name": (TEXT, "The invented topic's name."),
        },
    ),
    "examples": Table(
        {
            **_MODEL,
            **_TOPIC,
            "kind": (TEXT, "`missed` or `invented`."),
            "article_id": (TEXT, "The article."),
        },
        {
            **_TOPIC_NAME,
            "position": (WHOLE, "1 for the worst of its topic and kind."),
            "score": (NUMBER, "Null if the model gave none."),
        },
    ),
}

# In sql/views. Each may use those before it.
VIEWS = ["daily_runs", "metric_history", "latest_metrics", "latest_topics", "topic_changes"]


def conform(name: str, table: pl.LazyFrame, extra: list[str]) -> pl.LazyFrame:
    """The contract's columns and types, then `extra` ones. What the table lacks is null."""
    present = table.collect_schema()
    columns = [
        (pl.col(column) if column in present else pl.lit(None)).cast(kind).alias(column)
        for column, kind in TABLES[name].schema.items()
    ]
    return table.select(*columns, pl.selectors.by_name(extra))
