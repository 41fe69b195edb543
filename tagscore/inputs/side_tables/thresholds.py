"""The scores at which a model's pairs count as predicted: from the config, and from a table."""

import math
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.inputs import Predictions
from tagscore.configs.model import config_key
from tagscore.inputs.discover.listing import find_files
from tagscore.inputs.side_tables.whole_table import Wanted, place_of, read_side_table
from tagscore.inputs.values import UserColumn

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Thresholds:
    default: float | None  # None if the other topics are never predicted
    by_topic: pl.DataFrame | None  # topic, threshold; sorted
    apply: bool = True  # else the model has only an order, and gives every topic that it lists

    @property
    def only_topics(self) -> pl.DataFrame | None:
        """Under `min_precision`, those that may be predicted."""
        return self.by_topic if self.default is None else None


def read_thresholds(
    model: str, spec: Predictions, aliases: dict[str, str], scratch: Path
) -> Thresholds:
    """A `threshold` in the config beats the one that a table of `thresholds` has for no topic."""
    if spec.has_only_an_order:
        return Thresholds(-math.inf, None, apply=False)
    default, by_topic = DEFAULT_THRESHOLD, None
    if spec.thresholds:
        table = _read_table(model, spec, spec.thresholds, scratch)
        if spec.min_precision:
            return Thresholds(None, _safe_thresholds(table, aliases))
        table = _one_for_each_topic(table, spec.thresholds, aliases)
        by_topic = table.drop_nulls()
        if by_topic.height < table.height:
            default = table.filter(pl.col("topic").is_null())["threshold"].item()
    if spec.threshold is not None:
        default = spec.threshold
    return Thresholds(default, by_topic)


def _read_table(model: str, spec: Predictions, path: str, scratch: Path) -> pl.DataFrame:
    """The model's rows. Of operating points, those for its target."""
    key = config_key(model)
    needed_by = f"{key}.thresholds"
    wanted = {
        "topic": Wanted("topic", UserColumn.as_name, needed_by),
        "threshold": Wanted("threshold", UserColumn.as_threshold, needed_by),
        "model": Wanted("model", UserColumn.as_name),
        "target": Wanted("min_precision", UserColumn.as_threshold),
        "safe": Wanted(
            "safe_threshold", UserColumn.as_threshold, needed_by if spec.min_precision else None
        ),
    }
    files = find_files(needed_by, path).ready
    table = _of_the_model(read_side_table(files, wanted, scratch), model, spec, path)
    targets = table["target"].drop_nulls().unique().sort()
    offered = ", ".join(f"{target:.15g}" for target in targets) or "no precision"
    if spec.min_precision is None:
        has_safe_ones = len(targets) > 0 and table["safe"].count() > 0
        if has_safe_ones or (len(targets) > 1 and table["topic"].is_duplicated().any()):
            raise InputError(
                f"{path} has operating points, for {offered}. Choose one with {key}.min_precision."
            )
        return table
    if spec.min_precision not in targets:
        raise InputError(
            f"{key}.min_precision is {spec.min_precision:.15g}, but {path} has operating points "
            f"for {offered}. Choose one of those, or make them again with it in ranking.precisions."
        )
    return table.filter(target=spec.min_precision)


def _safe_thresholds(points: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
    """Topics that aliases have merged since are no longer what was measured, and so have none."""
    points = points.drop_nulls("topic").unique(["topic", "safe"])
    points = points.select(pl.col("topic").replace(aliases), threshold="safe")
    return points.unique("topic", keep="none").drop_nulls().sort("topic")


def _of_the_model(table: pl.DataFrame, model: str, spec: Predictions, path: str) -> pl.DataFrame:
    """One model's thresholds may be tried on another, but their promise does not carry over."""
    models = table["model"].drop_nulls().unique().sort()
    if models.is_empty() or (len(models) == 1 and not spec.min_precision):
        return table
    if model not in models:
        raise InputError(
            f'{path} has thresholds for {some(models, 20)}, but none for "{model}". '
            "Give the model one of these names, or make thresholds for it."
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
