"""All that counting depends on besides a shard's rows. A change here recounts; no other does."""

import hashlib
import io
from typing import Literal

import polars as pl
from pydantic import BaseModel

from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import FACT
from tagscore.runtime import storage
from tagscore.runtime.run import Run

DEFAULT_THRESHOLD = 0.5


class Decision(BaseModel):
    """How a model's rows become predicted topics."""

    scored: bool
    threshold: float
    thresholds: str | None  # a side table
    top_k: int | None


class Counting(BaseModel):
    models: dict[str, Decision]
    reference: str
    population: Literal["articles", "truth", "union"]
    dated: bool
    slices: dict[str, list[str]]  # the facts that make each slice
    aliases: dict[str, str]
    known_topics: str | None  # a side table; other topics are ignored
    parents: str | None  # a side table
    traits: bool
    confusions: bool
    examples: int
    deepest_k: int  # 0 if there is no ranking
    grid: list[float]


def counting_settings(run: Run, inputs: Inputs) -> Counting:
    config, vocabulary = run.config, inputs.vocabulary
    ranking = config.ranking if inputs.scored else None
    known = parents = None
    if vocabulary is not None and config.unknown_topics == "ignore":
        known = _share(run, vocabulary.select("topic"))
    if vocabulary is not None and inputs.has_hierarchy:
        parents = _share(run, vocabulary.select("topic", "parent").drop_nulls())
    return Counting(
        models={model: _decision(run, inputs, model) for model in config.predictions},
        reference=config.reference,
        population="articles" if config.articles else config.population,
        dated=config.dates is not None,
        slices={name: [FACT + it.name for it in parts] for name, parts in config.crosses.items()},
        aliases=dict(sorted(config.aliases.items())),
        known_topics=known,
        parents=parents,
        traits=config.traits,
        confusions=config.confusions,
        examples=config.examples.per_topic if config.examples else 0,
        deepest_k=max(ranking.k) if ranking else 0,
        grid=ranking.thresholds if ranking else [],
    )


def _decision(run: Run, inputs: Inputs, model: str) -> Decision:
    """A threshold in the config beats the global one of a thresholds table."""
    spec, table = run.config.predictions[model], inputs.thresholds.get(model)
    candidates = [spec.threshold, DEFAULT_THRESHOLD]
    if table is not None:
        candidates[1:1] = table.filter(pl.col("topic").is_null())["threshold"]
    return Decision(
        scored=model in inputs.scored,
        threshold=next(value for value in candidates if value is not None),
        thresholds=None if table is None else _share(run, table.drop_nulls()),
        top_k=spec.top_k,
    )


def _share(run: Run, table: pl.DataFrame) -> str:
    """Put a side table where workers reach it, under a name that its content decides."""
    name = hashlib.sha256(table.write_json().encode()).hexdigest()
    content = io.BytesIO()
    table.write_parquet(content)
    storage.write_bytes(f"{run.shared}/{name}", content.getvalue())
    return name


def read_shared(folder: str, name: str) -> pl.DataFrame:
    return pl.read_parquet(storage.read_bytes(f"{folder}/{name}"))
