"""The scores at which a model's pairs count as predicted: from the config, and from a table."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Predictions
from tagscore.configs.model import config_key
from tagscore.inputs.columns import as_name, as_number
from tagscore.inputs.side_tables import Wanted, place_of, read_side_table

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Thresholds:
    default: float | None  # None if the other topics are never predicted
    by_topic: pl.DataFrame | None  # topic, threshold; sorted


def read_thresholds(
    model: str, spec: Predictions, aliases: dict[str, str], scratch: Path
) -> Thresholds:
    """A `threshold` in the config beats the one that a table of `thresholds` has for no topic."""
    default, by_topic = DEFAULT_THRESHOLD, None
    if spec.thresholds:
        table = _read_table(model, spec, spec.thresholds, scratch)
        table = _one_for_each_topic(table, spec.thresholds, aliases)
        by_topic = table.drop_nulls()
        if spec.min_precision:
            return Thresholds(None, by_topic)
        if by_topic.height < table.height:
            default = table.filter(pl.col("topic").is_null())["threshold"].item()
    if spec.threshold is not None:
        default = spec.threshold
    return Thresholds(default, by_topic)


def _read_table(model: str, spec: Predictions, path: str, scratch: Path) -> pl.DataFrame:
    """The model's rows. Of operating points, those with a safe threshold for its target."""
    key = config_key(model)
    needed_by = f"{key}.thresholds"
    wanted = {
        "topic": Wanted("topic", as_name, needed_by),
        "threshold": Wanted("threshold", _as_threshold, needed_by),
        "model": Wanted("model", as_name),
        "target": Wanted("min_precision", _as_threshold),
        "safe": Wanted("safe_threshold", _as_threshold, needed_by if spec.min_precision else None),
    }
    table = _of_the_model(read_side_table(needed_by, path, wanted, scratch), model, path)
    targets = table["target"].drop_nulls().unique().sort()
    offered = ", ".join(f"{target:.15g}" for target in targets) or "no precision"
    if spec.min_precision is None:
        if len(targets) and (table["safe"].count() or table["topic"].is_duplicated().any()):
            raise InputError(
                f"{path} has operating points, for {offered}. Choose one with {key}.min_precision."
            )
        return table
    if spec.min_precision not in targets:
        raise InputError(
            f"{key}.min_precision is {spec.min_precision:.15g}, but {path} has operating points "
            f"for {offered}. Choose one of those, or make them again with it in ranking.precisions."
        )
    return table.filter(target=spec.min_precision).select("topic", threshold="safe").drop_nulls()


def _of_the_model(table: pl.DataFrame, model: str, path: str) -> pl.DataFrame:
    models = table["model"].drop_nulls().unique().sort()
    if len(models) <= 1:
        return table
    if model not in models:
        raise InputError(
            f'{path} has thresholds for {", ".join(models)}, but none for "{model}". '
            "Give the model one of these names, or keep only one model's rows."
        )
    return table.filter(model=model)


def _one_for_each_topic(table: pl.DataFrame, path: str, aliases: dict[str, str]) -> pl.DataFrame:
    table = table.select(pl.col("topic").replace(aliases), pl.col("threshold").fill_nan(None))
    table = table.unique().sort("topic")
    faulty = table.filter(pl.col("topic").is_duplicated() | pl.col("threshold").is_null())
    if faulty.height:
        raise InputError(
            f'{place_of(path, aliases)}: the topic "{faulty["topic"][0]}" needs exactly one '
            "threshold. Correct it."
        )
    return table


def _as_threshold(column: pl.Series, path: str) -> pl.Series:
    """Through its text, so that a float32 0.7 is the 0.7 that was meant."""
    return as_number(column.cast(pl.String), path)
