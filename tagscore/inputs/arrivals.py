"""Partitions that one input has and another lacks, or that still wait for their marker."""

from collections.abc import Sequence
from itertools import compress

import polars as pl

from tagscore.configs.errors import NotReadyError, some
from tagscore.configs.model import TRUTH, Config, Dates
from tagscore.inputs.columns import as_date, find_column
from tagscore.inputs.days import Days
from tagscore.inputs.listing import File, Partition, partition_name
from tagscore.inputs.partitions import has_keys, name_by, shared_keys
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source


def check_arrivals(config: Config, days: Days, sources: dict[str, Source]) -> dict[str, list[str]]:
    """The partitions that each source lacks, newest first, within the days of the run."""
    arrived, lacking = {}, {}
    for name, source in sources.items():
        arrived[name] = _partitions_within(source.files, config.dates, days)
        waiting = _partitions_within(source.waiting, config.dates, days)
        lacking[name] = {partition_name(partition) or "a file" for partition in waiting}

    for name, source in sources.items():
        keys = shared_keys([sources[TRUTH], source])
        if name != TRUTH and keys and has_keys(source, keys):
            in_source, in_truth = _names(arrived[name], keys), _names(arrived[TRUTH], keys)
            lacking[name] |= in_truth - in_source
            lacking[TRUTH] |= in_source - in_truth

    missing = {name: sorted(names, reverse=True) for name, names in lacking.items() if names}
    if missing and config.missing_partitions == "error":
        raise NotReadyError(
            "; ".join(f"{name} lacks {some(names)}" for name, names in missing.items())
            + ".\nWait for the data, or set missing_partitions: warn to evaluate without it."
        )
    return missing


def _names(partitions: list[Partition], keys: list[str]) -> set[str]:
    return {name_by(keys, partition) for partition in partitions if partition.keys() >= set(keys)}


def _partitions_within(
    files: Sequence[File | SourceFile], dates: Dates | None, days: Days
) -> list[Partition]:
    """The files' partitions, except for those whose key puts them outside the run's days."""
    partitions = [file.partition for file in files]
    if dates is None:
        return partitions
    values = []
    for partition in partitions:
        key = find_column(dates.column, partition, "a path")
        values.append(partition[key] if key else None)
    found = as_date(pl.Series(dates.column, values, pl.String), "A partition folder")
    return list(compress(partitions, days.include(found)))
