"""Everything that a run reads, found and checked."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from tagscore.configs.model import ARTICLES, Config
from tagscore.inputs.arrivals import check_arrivals
from tagscore.inputs.attributes import add_attributes, files_with_columns
from tagscore.inputs.days import Days
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.side_tables import Thresholds, read_thresholds, read_vocabulary
from tagscore.inputs.sources import Source, read_source
from tagscore.runtime.workspace import Workspace


@dataclass(frozen=True)
class Inputs:
    sources: dict[str, Source]
    days: Days
    listed_topics: pl.DataFrame | None  # the config's `topics`: topic, topic_name, parent
    thresholds: dict[str, Thresholds]  # by model
    missing_partitions: dict[str, list[str]]  # by the source that lacks them
    example_files: list[SourceFile]  # of `articles`, set to read `examples.columns`

    @property
    def parents(self) -> pl.DataFrame | None:
        """The topics that have a parent, with it. None if there is no hierarchy."""
        if self.listed_topics is None:
            return None
        parents = self.listed_topics.select("topic", "parent").drop_nulls()
        return parents if parents.height else None

    @property
    def scored_models(self) -> list[str]:
        return [name for name, source in self.sources.items() if source.scored]


def find_inputs(workspace: Workspace, config: Config, as_of: date) -> Inputs:
    """List and check every input. Only files that need converting, and small tables, are read."""
    sources = {name: read_source(workspace, name, spec) for name, spec in config.sources.items()}
    add_attributes(config, sources)
    thresholds = {
        model: read_thresholds(model, spec, config.aliases, workspace.scratch)
        for model, spec in config.predictions.items()
    }
    listed_topics = None
    if config.topics:
        listed_topics = read_vocabulary(config.topics, config.aliases, workspace.scratch)
    example_files = []
    if config.examples and config.examples.columns:
        example_files = files_with_columns(sources[ARTICLES], config.examples.columns)
    days = Days.of(config.dates, as_of)
    missing = check_arrivals(config, days, sources)
    return Inputs(sources, days, listed_topics, thresholds, missing, example_files)
