"""The small tables that are read whole: the listed topics and per-topic thresholds."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Predictions, Topics
from tagscore.configs.model import config_key
from tagscore.inputs.columns import as_name, as_number, find_column, require_column
from tagscore.inputs.formats import read_file
from tagscore.inputs.listing import find_files

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Thresholds:
    """The scores at which one model's pairs count as predicted."""

    default: float
    by_topic: pl.DataFrame | None  # topic, threshold; sorted


def read_vocabulary(spec: Topics, aliases: dict[str, str], scratch: Path) -> pl.DataFrame:
    """One row per topic, sorted: topic, topic_name, parent."""
    if spec.path is None:
        table = pl.DataFrame({"topic": spec.listed})
    else:
        optional = [name for name in ("name", "parent") if name != spec.topic]
        table = _read_table("topics.topic", spec.path, [spec.topic], optional, scratch)
        table = table.rename({spec.topic: "topic"})
        if table.is_empty() or table["topic"].has_nulls():
            raise InputError(f"{spec.path} is empty or has a row without a topic. Correct it.")
    absent = [name for name in ("name", "parent") if name not in table.columns]
    table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)

    if aliases:
        # A renamed topic keeps its own row's name and parent only if the new topic has no row.
        table = table.with_columns(pl.col("topic", "parent").replace(aliases), old="topic")
        kept_its_name = pl.col("topic") == pl.col("old")
        table = table.filter(kept_its_name | ~kept_its_name.any().over("topic"))
    if table["parent"].is_not_null().any():
        _check_tree(table, _place(str(spec.path), aliases))
    table = table.sort("topic", "name", nulls_last=True)
    table = table.filter(pl.col("topic").ne_missing(pl.col("topic").shift()))
    return table.select("topic", pl.col("name").alias("topic_name"), "parent")


def _check_tree(table: pl.DataFrame, place: str) -> None:
    parents: dict[str, str | None] = {}
    for topic, parent in table.select("topic", "parent").iter_rows():
        if parents.setdefault(topic, parent) != parent:
            raise InputError(f'{place}: the topic "{topic}" has two parents. Keep one.')
    for topic, parent in parents.items():
        if parent is not None and parent not in parents:
            raise InputError(
                f'{place}: the parent "{parent}" of "{topic}" is not a topic. Give it a row.'
            )
    try:
        edges = {topic: [parent] for topic, parent in parents.items() if parent}
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        raise InputError(
            f"{place}: the parents go round: {' -> '.join(error.args[1])}. Remove one of them."
        ) from None


def read_thresholds(
    model: str, spec: Predictions, aliases: dict[str, str], scratch: Path
) -> Thresholds:
    """A `threshold` in the config beats the one that a table of `thresholds` has for no topic."""
    default, by_topic = DEFAULT_THRESHOLD, None
    if spec.thresholds:
        table = _read_threshold_table(model, spec.thresholds, aliases, scratch)
        by_topic = table.drop_nulls()
        if by_topic.height < table.height:
            default = table.filter(pl.col("topic").is_null())["threshold"].item()
    if spec.threshold is not None:
        default = spec.threshold
    return Thresholds(default, by_topic)


def _read_threshold_table(
    model: str, path: str, aliases: dict[str, str], scratch: Path
) -> pl.DataFrame:
    key = f"{config_key(model)}.thresholds"
    table = _read_table(key, path, ["topic", "threshold"], ["model"], scratch)
    models = table["model"].drop_nulls().unique().sort()
    if len(models) > 1:
        if model not in models:
            raise InputError(
                f'{path} has thresholds for {", ".join(models)}, but none for "{model}". '
                "Give the model one of these names, or keep only one model's rows."
            )
        table = table.filter(model=model)
    table = table.select(pl.col("topic").replace(aliases), pl.col("threshold").fill_nan(None))
    table = table.unique().sort("topic")
    faulty = table.filter(pl.col("topic").is_duplicated() | pl.col("threshold").is_null())
    if faulty.height:
        raise InputError(
            f'{_place(path, aliases)}: the topic "{faulty["topic"][0]}" needs exactly one '
            "threshold. Correct it."
        )
    return table


def _read_table(
    key: str, path: str, needed: list[str], optional: list[str], scratch: Path
) -> pl.DataFrame:
    """The named columns: "threshold" as numbers and the others as text. An absent one is null."""
    schema = {name: pl.Float64 if name == "threshold" else pl.String for name in needed + optional}
    batches = [pl.DataFrame(schema=schema)]
    files, _ = find_files(key, path)
    for file in files:
        for batch in read_file(file, scratch):
            found = {name: require_column(name, batch.columns, file.path, key) for name in needed}
            for name in optional:
                if column := find_column(name, batch.columns, file.path):
                    found[name] = column
            columns = {
                name: _convert(name, batch[column], file.path) for name, column in found.items()
            }
            batches.append(pl.DataFrame(columns))
    return pl.concat(batches, how="diagonal")


def _convert(name: str, column: pl.Series, path: str) -> pl.Series:
    if name == "threshold":  # through its text, so that a float32 0.7 is the 0.7 that was meant
        return as_number(column.cast(pl.String), path)
    return as_name(column, path)


def _place(path: str, aliases: dict[str, str]) -> str:
    return f"{path}, after `aliases`" if aliases else path
