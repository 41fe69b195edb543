"""Everything that a run reads, found and checked."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from tagscore.configs.model import ARTICLES, RECENT, Config
from tagscore.inputs.arrivals import check_arrivals
from tagscore.inputs.attributes import Slices, add_day_and_weight, add_slices, files_with_columns
from tagscore.inputs.days import Calendar
from tagscore.inputs.propensity import Gains, read_gains
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source, read_source
from tagscore.inputs.thresholds import Thresholds, read_thresholds
from tagscore.inputs.vocabulary import Vocabulary, read_vocabulary
from tagscore.runtime.workspace import Workspace


@dataclass(frozen=True)
class Inputs:
    sources: dict[str, Source]
    calendar: Calendar
    slices: Slices
    vocabulary: Vocabulary | None  # the config's
    thresholds: dict[str, Thresholds]  # by model
    gains: Gains | None
    missing_partitions: dict[str, list[str]]  # by the source that lacks them
    example_files: list[SourceFile]  # of `articles`, set to read `examples.columns`

    @property
    def listed_topics(self) -> pl.DataFrame | None:
        return self.vocabulary.topics if self.vocabulary else None

    @property
    def parents(self) -> pl.DataFrame | None:
        return self.vocabulary.parents if self.vocabulary else None

    @property
    def lifespans(self) -> pl.DataFrame | None:
        return self.vocabulary.lifespans if self.vocabulary else None

    @property
    def windowed_slices(self) -> list[str]:
        """Those that cross `recent` with a column."""
        return [name for name, attributes in self.slices.items() if RECENT in attributes]

    @property
    def scored_models(self) -> list[str]:
        return [name for name, source in self.sources.items() if source.scored]


def find_inputs(workspace: Workspace, config: Config, as_of: date) -> Inputs:
    """List and check every input. Only files that need converting, and small tables, are read."""
    sources = {name: read_source(workspace, name, spec) for name, spec in config.sources.items()}
    slices = add_slices(config, sources)
    add_day_and_weight(config, sources)
    thresholds = {
        model: read_thresholds(model, spec, config.aliases, workspace.scratch)
        for model, spec in config.predictions.items()
    }
    gains = None
    if config.ranking and config.ranking.propensity:
        gains = read_gains(workspace, config.ranking.propensity, config.aliases)
    vocabulary = None
    if config.topics:
        vocabulary = read_vocabulary(config.topics, config.aliases, workspace.scratch)
    example_files = []
    if config.examples and config.examples.columns:
        example_files = files_with_columns(sources[ARTICLES], config.examples.columns)
    calendar = Calendar.of(config, as_of)
    missing = check_arrivals(config, calendar, sources)
    return Inputs(sources, calendar, slices, vocabulary, thresholds, gains, missing, example_files)
