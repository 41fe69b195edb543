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
    default: float
    by_topic: pl.DataFrame | None  # topic, threshold; sorted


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
    wanted = {
        "topic": Wanted("topic", as_name, key),
        "threshold": Wanted("threshold", _as_threshold, key),
        "model": Wanted("model", as_name),
    }
    table = read_side_table(key, path, wanted, scratch)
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
            f'{place_of(path, aliases)}: the topic "{faulty["topic"][0]}" needs exactly one '
            "threshold. Correct it."
        )
    return table


def _as_threshold(column: pl.Series, path: str) -> pl.Series:
    """Through its text, so that a float32 0.7 is the 0.7 that was meant."""
    return as_number(column.cast(pl.String), path)
