"""All that a run learned from its inputs."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from tagscore.flows.count.states import States
from tagscore.flows.merge.sums import Sums
from tagscore.flows.plan.shards import Plan
from tagscore.flows.read.inputs import Inputs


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
