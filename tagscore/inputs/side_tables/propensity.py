"""What each topic is worth to the propensity-scored metrics, from how rare it was in training."""

import math
from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import PROPENSITY, Propensity
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.rows import SourceFile, read_rows
from tagscore.inputs.sources import read_source
from tagscore.runtime.cache import digest
from tagscore.runtime.jobs import CachedJob
from tagscore.runtime.storage import scan_file, write_batches
from tagscore.runtime.workspace import Workspace
from tagscore.sql.database import connect

_COUNTS = "counts.parquet"
_FEWEST_ARTICLES = 3  # with fewer, the formula makes rare topics worth less than common ones


@dataclass(frozen=True)
class Gains:
    by_topic: pl.DataFrame  # topic, gain; sorted
    default: float  # for a topic that training never had


class FrequencyJob(CachedJob):
    stage = "inputs"
    files: list[SourceFile]
    aliases: dict[str, str]
    database_memory: int


def read_gains(
    workspace: Workspace, finder: Finder, spec: Propensity, aliases: dict[str, str]
) -> Gains | None:
    """The inverse propensities of Jain, Prabhu and Varma. The input is counted once per change.

    None if the workspace is only for checking it.
    """
    files = read_source(workspace, finder, PROPENSITY, spec.truth).filled_files
    if workspace.only_samples:
        return None
    articles = 0
    if files:
        key = digest("frequencies", [file.identity for file in files], sorted(aliases.items()))
        job = FrequencyJob(files=files, aliases=aliases, database_memory=workspace.budget.database)
        entry = workspace.run_cached("Counting training topics", count_topics, {key: job})[key]
        counts = scan_file(entry.read(_COUNTS)).collect()
        articles = counts.filter("is_whole")["articles"].item()
    if articles < _FEWEST_ARTICLES:
        raise InputError(
            f"{PROPENSITY}: {spec.truth.place} has fewer than {_FEWEST_ARTICLES} articles. Name "
            "the true tags that the models were trained on."
        )

    def gain(frequency: pl.Expr) -> pl.Expr:
        return 1 + (math.log(articles) - 1) * ((spec.b + 1) / (frequency + spec.b)) ** spec.a

    by_topic = counts.drop_nulls("topic").select("topic", gain=gain(pl.col("articles")))
    return Gains(by_topic.sort("topic"), default=pl.select(gain(pl.lit(0))).item())


def count_topics(path: str) -> None:
    """Run the job at that path."""
    with (
        FrequencyJob.build(path) as (job, folder, scratch),
        connect(job.database_memory, 1, scratch) as database,
    ):
        topic = pl.col("topic").cast(pl.String).replace(job.aliases | {"": None})
        batches = (pl.DataFrame(batch) for file in job.files for batch in read_rows(file))
        write_batches((batch.with_columns(topic) for batch in batches), pairs := scratch / "pairs")
        with database.using(pairs=[pairs]):
            database.write("inputs/topic_frequencies", folder / _COUNTS)
