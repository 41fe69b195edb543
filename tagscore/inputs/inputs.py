"""Everything that a run reads, found and checked."""

from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.columns import find_column
from tagscore.inputs.rows import DAY, FACT, Column, Part
from tagscore.inputs.side_tables import read_thresholds, read_vocabulary
from tagscore.inputs.sources import Source, read_source
from tagscore.runtime.run import Run


@dataclass(frozen=True)
class Inputs:
    sources: dict[str, Source]
    vocabulary: pl.DataFrame | None
    thresholds: dict[str, pl.DataFrame]

    @property
    def has_hierarchy(self) -> bool:
        return self.vocabulary is not None and self.vocabulary["parent"].is_not_null().any()

    @property
    def scored(self) -> list[str]:
        return [name for name, source in self.sources.items() if source.scored]


def find_inputs(run: Run) -> Inputs:
    config = run.config
    sources = {name: read_source(run, name, spec) for name, spec in config.sources.items()}
    _add_facts(config, sources)
    thresholds = {
        model: read_thresholds(run, model, spec.thresholds)
        for model, spec in config.predictions.items()
        if spec.thresholds
    }
    return Inputs(sources, read_vocabulary(run), thresholds)


def articles_column(source: Source, part: Part, name: str) -> str | None:
    columns = dict.fromkeys([*source.columns[part.shown], *part.partition])
    return find_column(name, columns, part.shown)


def _add_facts(config: Config, sources: dict[str, Source]) -> None:
    """Tell each part which facts about articles it gives: their date and their slices."""
    facts = [
        (FACT + it.name, it.column, it.by, "slices") for columns in config.slices for it in columns
    ]
    if config.dates:
        facts.append((DAY, config.dates.column, None, "dates.column"))
    for fact, name, period, key in facts:
        if _add_fact(sources, fact, name, period, key) != TRUTH:
            continue
        # An article that only a model mentions takes the fact from that model's partition.
        for model in config.predictions:
            found = _locate(sources[model], name)
            if all(column for _, column in found):
                for part, column in found:
                    part.columns[fact] = Column(name=str(column), period=period)


def _locate(source: Source, name: str) -> list[tuple[Part, str | None]]:
    return [
        (part, articles_column(source, part, name))
        if source.name == ARTICLES
        else (part, find_column(name, part.partition, part.shown))
        for part in source.parts
        if part.rows
    ]


def _add_fact(
    sources: dict[str, Source], fact: str, name: str, period: str | None, key: str
) -> str:
    """Returns the source that has the fact."""
    candidates = [sources[source] for source in (ARTICLES, TRUTH) if source in sources]
    for source in candidates:
        found = _locate(source, name)
        if any(column for _, column in found):
            for part, column in found:
                if column is None:
                    raise InputError(
                        f'{key}: {part.shown} has no "{name}", which other files of '
                        f"{source.name} have. Add it there."
                    )
                part.columns[fact] = Column(name=column, period=period)
            return source.name
    offered = {key for source in candidates for part in source.parts for key in part.partition}
    if ARTICLES in sources:
        offered.update(*sources[ARTICLES].columns.values())
    raise InputError(
        f'{key}: "{name}" is neither a column of `articles` nor a partition key of truth '
        f"(there is: {some(sorted(offered), 12) or 'none'}). Name one of those, or set `articles`."
    )
