"""Which partitions a source lacks: those that another has, or that wait for their marker."""

import re
from dataclasses import replace
from itertools import compress, permutations
from typing import TypeVar

import polars as pl

from tagscore.configs.errors import NotReadyError, some
from tagscore.configs.model import ARTICLES, TRUTH, Config, Dates
from tagscore.inputs.columns import find_column
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.discover.files import File, Partition, partition_name
from tagscore.inputs.partitions import has_keys, name_by, padded, shared_keys
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source
from tagscore.inputs.values import read_dates

AnyFile = TypeVar("AnyFile", File, SourceFile)


def check_arrivals(
    config: Config, calendar: Calendar, sources: dict[str, Source]
) -> dict[str, list[str]]:
    """The partitions that each source lacks, newest first, within the days that it is due for."""
    due = {name: calendar.watched_for(name) for name in sources} | {TRUTH: calendar.judged}
    lacking = {}
    for name, source in sources.items():
        waiting = _partitions_within(source.waiting, config.dates, due[name])
        lacking[name] = {partition_name(partition) or "a file" for partition in waiting}
        if config.missing_partitions == "error":
            lacking[name] |= set(empty_partitions(source, config.dates, due[name]))

    laid_out = {name: _in_todays_layout(source) for name, source in sources.items()}
    for source, other in permutations(laid_out.values(), 2):
        if source.name == TRUTH and config.is_sampled:  # nobody need have audited that partition
            continue
        if keys := _keys_to_compare(source, other, laid_out.get(TRUTH)):
            days = due[source.name] & due[other.name]
            arrived = _names(_partitions_within(source.files, config.dates, days), keys)
            expected = _names(_partitions_within(other.files, config.dates, days), keys)
            absent = expected.keys() - arrived
            if _has_changed_its_keys(sources[source.name]):
                absent = _dates_after(min(arrived, default=""), absent)
            lacking[source.name] |= {expected[name] for name in absent}

    missing = {name: sorted(names, reverse=True) for name, names in lacking.items() if names}
    if missing and config.missing_partitions == "error":
        raise NotReadyError(
            "; ".join(f"{name} lacks {some(names)}" for name, names in missing.items())
            + ".\nWait for the data, or set missing_partitions: warn to evaluate without it."
        )
    return missing


def empty_partitions(source: Source, dates: Dates | None, days: Days) -> list[str]:
    """Those of these days in which no file has any bytes."""
    empty = {file.path for file in source.empty_files}
    others = {partition_name(file.partition) for file in source.files if file.path not in empty}
    names = set(map(partition_name, _partitions_within(source.empty_files, dates, days)))
    return sorted(name or "its only partition" for name in names - others)


def _has_changed_its_keys(source: Source) -> bool:
    """Whether its table has files both with today's partition keys and from before those."""
    return len({file.is_of_an_older_layout for file in source.listed.values()}) > 1


def _in_todays_layout(source: Source) -> Source:
    if not _has_changed_its_keys(source):
        return source
    files = [file for file in source.files if not source.listed[file.path].is_of_an_older_layout]
    return replace(source, files=files)


def _dates_after(first: str, names: set[str]) -> set[str]:
    """The names that start with a digit, as dates do, and come after the first partition's.

    The rows of any other may lie in the files that were written before the table had its keys.
    """
    return {name for name in names if name > first and re.search(r"=\d", name)}


def _keys_to_compare(source: Source, other: Source, truth: Source | None) -> list[str]:
    """A key that only models have, like the date of scoring, says nothing of their articles."""
    keys = shared_keys([truth, source, other] if truth else [source, other])
    if not keys and ARTICLES in (source.name, other.name):  # truth may be one file
        keys = shared_keys([source, other])
    return keys if has_keys(source, keys) and has_keys(other, keys) else []


def _names(partitions: list[Partition], keys: list[str]) -> dict[str, str]:
    """As they are written, by the form in which they are matched up."""
    names = (name_by(keys, partition) for partition in partitions if partition.keys() >= set(keys))
    return {padded(name): name for name in names}


def _partitions_within(files: list[AnyFile], dates: Dates | None, days: Days) -> list[Partition]:
    return [file.partition for file in files_within(files, dates, days)]


def files_within(files: list[AnyFile], dates: Dates | None, days: Days) -> list[AnyFile]:
    """Without those whose partition puts them outside those days."""
    if dates is None:
        return files
    columns = [
        pl.Series(name, [_value_of(name, file.partition) for file in files], pl.String)
        for name in dates.columns
    ]
    found = read_dates(columns, dates.format, "A partition folder")
    return list(compress(files, days.include(found)))


def _value_of(name: str, partition: Partition) -> str | None:
    key = find_column(name, partition, "a path")
    return partition[key] if key else None
