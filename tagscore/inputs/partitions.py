"""How the partitions of different sources match up, and which of them one lacks or waits for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress, permutations

import polars as pl

from tagscore.configs.errors import NotReadyError, some
from tagscore.configs.model import ARTICLES, TRUTH, Config, Dates
from tagscore.inputs.columns import find_column
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.discover.files import File, Partition, hive_spelling, partition_name
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source
from tagscore.inputs.values import read_dates


def shared_keys(sources: Collection[Source]) -> list[str]:
    """The partition keys that every file of truth and predictions has, other than ids or topics."""
    return _common_keys([source for source in sources if source.name != ARTICLES], sources)


def own_keys(source: Source) -> list[str]:
    """The partition keys that every file of one source has, other than ids or topics."""
    return _common_keys([source], [source])


def _common_keys(wanted: list[Source], sources: Collection[Source]) -> list[str]:
    files = [file for source in wanted for file in source.filled_files]
    if not files:
        return []
    keys = set(files[0].partition).intersection(*(file.partition for file in files))
    keys.difference_update(*(source.pair_keys for source in sources))
    return [key for key in files[0].partition if key in keys]


def has_keys(source: Source, keys: list[str]) -> bool:
    return all(key in file.partition for file in source.filled_files for key in keys)


def name_by(keys: list[str], partition: Partition) -> str:
    """A partition's name, from those of its keys alone."""
    return partition_name({key: partition[key] for key in keys})


@lru_cache(maxsize=100_000)
def padded(name: str) -> str:
    """A partition's name, by which month=3 is month=03, and comes before month=10."""
    return re.sub(r"\d+", lambda digits: digits[0].lstrip("0").zfill(20), hive_spelling(name))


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
    truth = [laid_out[TRUTH]] if config.truth else []
    for source, other in permutations(laid_out.values(), 2):
        if source.name == TRUTH and config.is_sampled:  # nobody need have audited that partition
            continue
        # A key that only models have, like the date of scoring, says nothing of their articles.
        keys = shared_keys([*truth, source, other])
        if not keys and ARTICLES in (source.name, other.name):  # truth may be one file
            keys = shared_keys([source, other])
        if keys and has_keys(source, keys) and has_keys(other, keys):
            days = due[source.name] & due[other.name]
            arrived = _names(_partitions_within(source.files, config.dates, days), keys)
            expected = _names(_partitions_within(other.files, config.dates, days), keys)
            absent = expected.keys() - arrived
            if source is not sources[source.name]:  # its older files may hold any but later dates
                first = min(arrived, default="")
                absent = {name for name in absent if name > first and re.search(r"=\d", name)}
            lacking[source.name] |= {expected[name] for name in absent}

    missing = {name: sorted(names, reverse=True) for name, names in lacking.items() if names}
    if missing and config.missing_partitions == "error":
        raise NotReadyError(
            "; ".join(f"{name} lacks {some(names)}" for name, names in missing.items())
            + ".\nWait for the data, or set missing_partitions: warn to evaluate without it."
        )
    return missing


def _in_todays_layout(source: Source) -> Source:
    """Without the files that its table wrote under other partition keys, if it has others too."""
    files = [file for file in source.files if not source.listed[file.path].is_of_an_older_layout]
    return replace(source, files=files) if 0 < len(files) < len(source.files) else source


def empty_partitions(source: Source, dates: Dates | None, days: Days) -> list[str]:
    """Those of these days in which no file has any bytes."""
    empty = {file.path for file in source.empty_files}
    others = {partition_name(file.partition) for file in source.files if file.path not in empty}
    names = set(map(partition_name, _partitions_within(source.empty_files, dates, days)))
    return sorted(name or "its only partition" for name in names - others)


def _names(partitions: list[Partition], keys: list[str]) -> dict[str, str]:
    """As they are written, by the form in which they are matched up."""
    names = (name_by(keys, partition) for partition in partitions if partition.keys() >= set(keys))
    return {padded(name): name for name in names}


def _partitions_within(
    files: Sequence[File | SourceFile], dates: Dates | None, days: Days
) -> list[Partition]:
    """The files' partitions, except for those whose key puts them outside those days."""
    partitions = [file.partition for file in files]
    if dates is None:
        return partitions
    columns = [
        pl.Series(name, [_value_of(name, partition) for partition in partitions], pl.String)
        for name in dates.columns
    ]
    found = read_dates(columns, dates.format, "A partition folder")
    return list(compress(partitions, days.include(found)))


def _value_of(name: str, partition: Partition) -> str | None:
    key = find_column(name, partition, "a path")
    return partition[key] if key else None
