"""How the partitions of different sources match up."""

import re
from collections.abc import Collection
from functools import lru_cache

from tagscore.configs.model import ARTICLES
from tagscore.inputs.discover.files import Partition, hive_spelling, partition_name
from tagscore.inputs.sources import Source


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
