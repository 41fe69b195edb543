"""Everything that a run reads, found and checked."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from tagscore.configs.errors import Faults, InputError
from tagscore.configs.model import ARTICLES, RECENT, TRUTH, Config
from tagscore.inputs.arrivals import check_arrivals
from tagscore.inputs.attributes import Slices, add_attributes, files_with_columns, partition_owners
from tagscore.inputs.days import Calendar, LookBack
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.rejections import find_verdicts
from tagscore.inputs.rows import ATTRIBUTE, VOTE_TYPES, SourceFile, read_rows
from tagscore.inputs.sheets import check_sheets, read_sheets
from tagscore.inputs.side_tables.propensity import Gains, read_gains
from tagscore.inputs.side_tables.thresholds import Thresholds, read_thresholds
from tagscore.inputs.side_tables.vocabulary import Vocabulary, read_vocabulary
from tagscore.inputs.sources import Source, read_source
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
    verdicts: dict[str, list[str]]  # truth's unused columns that look like one, with some values
    sheets: pl.DataFrame | None  # every row of `audits`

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
    def has_votes(self) -> bool:
        """Whether truth has rows that may say no, or that name their rater."""
        return TRUTH in self.sources and any(map(self.sources[TRUTH].has, VOTE_TYPES))

    @property
    def attributes(self) -> list[str]:
        """Those of the users' columns that any file is set to read."""
        files = (file for source in self.sources.values() for file in source.filled_files)
        return sorted({name for file in files for name in file.columns if name[0] == ATTRIBUTE})

    @property
    def windowed_slices(self) -> list[str]:
        """Those that cross `recent` with a column."""
        return [name for name, attributes in self.slices.items() if RECENT in attributes]

    @property
    def scored_models(self) -> list[str]:
        return [name for name in self.ordered_models if self.thresholds[name].apply]

    @property
    def ordered_models(self) -> list[str]:
        """Those with scores, and those that only say which topic comes first."""
        return [name for name, source in self.sources.items() if source.scored]


def find_inputs(
    workspace: Workspace, config: Config, as_of: date, look_back: LookBack | None = None
) -> Inputs:
    """List and check every input. Only queries, small tables and files to convert are read.

    The error that it raises has all faults that can be told apart.
    """
    faults, sources, finder = Faults(), {}, Finder.of(workspace, config, as_of)
    for name, spec in config.sources.items():
        with faults.noting():
            sources[name] = read_source(workspace, finder, name, spec)
    if not workspace.only_samples:
        with faults.noting():
            _require_equal_lengths(config, sources)

    slices, example_files = {}, []
    if _may_give_attributes(config) <= sources.keys():
        slices = add_attributes(config, sources, faults)
        if config.examples and config.examples.columns:
            with faults.noting():
                example_files = files_with_columns(sources[ARTICLES], config.examples.columns)
    if workspace.only_samples:
        _try_first_rows(sources, faults)

    thresholds, gains, vocabulary, sheets = {}, None, None, None
    for model, spec in config.predictions.items():
        with faults.noting():
            thresholds[model] = read_thresholds(model, spec, config.aliases, workspace.scratch)
    if config.ranking and config.ranking.propensity:
        with faults.noting():
            gains = read_gains(workspace, finder, config.ranking.propensity, config.aliases)
    if config.topics:
        with faults.noting():
            vocabulary = read_vocabulary(finder, config.topics, config, workspace.scratch)
    if config.audits and TRUTH in sources:
        with faults.noting():
            sheets = read_sheets(config.audits, workspace.scratch)
            check_sheets(sheets, config, vocabulary)
    faults.raise_any()

    calendar = Calendar.of(config, as_of, look_back)
    missing = check_arrivals(config, calendar, sources)
    verdicts = {}
    if config.truth:
        verdicts = find_verdicts(sources[TRUTH], config.truth, workspace)
    return Inputs(
        sources,
        calendar,
        slices,
        vocabulary,
        thresholds,
        gains,
        missing,
        example_files,
        verdicts,
        sheets,
    )


def _require_equal_lengths(config: Config, sources: dict[str, Source]) -> None:
    """Of the inputs whose articles are the numbers of their rows."""
    lengths = {
        path: notes.records
        for name, source in sources.items()
        for path, notes in source.notes.items()
        if config.sources[name].numbered_rows
    }
    if len(set(lengths.values())) > 1:
        sizes = " and ".join(f"{path} has {rows:,} rows" for path, rows in lengths.items())
        raise InputError(f"{sizes}. With `numbered_rows`, give each one row per article.")


def _may_give_attributes(config: Config) -> set[str]:
    """Without these sources, there is no telling whether a column to slice by exists."""
    if config.articles:
        return {ARTICLES}
    return set(partition_owners(config))


def _try_first_rows(sources: dict[str, Source], faults: Faults) -> None:
    """Of each source's first and last file, since a column's type shows only when it is read."""
    for source in sources.values():
        for file in source.filled_files[:1] + source.filled_files[-1:]:
            with faults.noting():
                next(read_rows(file))
