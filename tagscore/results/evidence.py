"""All that a run learned from its inputs."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from tagscore.inputs.inputs import Inputs
from tagscore.shards.plan import Plan
from tagscore.states.counting import States
from tagscore.states.merging import Sums


@dataclass(frozen=True)
class Evidence:
    inputs: Inputs
    missing: dict[str, list[str]]  # partitions, by the source that lacks them
    plan: Plan
    states: States
    sums: Sums
    examples: pl.LazyFrame | None  # with the named columns of `articles`


class Finding(NamedTuple):
    model: str | None
    code: str
    message: str
