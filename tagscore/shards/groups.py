"""Partitions, packed into groups of a good size that stay the same from night to night."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tagscore.configs.model import ARTICLES
from tagscore.inputs.listing import Partition, partition_name
from tagscore.inputs.rows import Part
from tagscore.inputs.sources import Source
from tagscore.runtime.cache import Manifest, digest

PACK_ROWS = 1_500_000
SMALL_PACKS = 32  # each new night starts a pack; this many small ones are packed anew


@dataclass(frozen=True)
class Pack:
    parts: dict[str, list[Part]]  # by source
    runs: int | None = None  # stretches of rows with one id, if they were counted

    def __iter__(self) -> Iterator[Part]:
        return (part for parts in self.parts.values() for part in parts)

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self)

    @property
    def identity(self) -> str:
        return digest(
            {
                source: sorted({digest(part.identity()) for part in parts})
                for source, parts in self.parts.items()
                if parts
            }
        )


def filled(source: Source) -> list[Part]:
    return [part for part in source.parts if part.rows]


def shared_keys(sources: dict[str, Source]) -> list[str]:
    """The partition keys that every file of truth and predictions has."""
    parts = [part for name, it in sources.items() if name != ARTICLES for part in filled(it)]
    if not parts:
        return []
    keys = set.intersection(*(set(part.partition) for part in parts))
    keys.difference_update(*(source.pair_keys for source in sources.values()))
    return [key for key in parts[0].partition if key in keys]


def has_keys(source: Source, keys: list[str]) -> bool:
    return all(key in part.partition for part in filled(source) for key in keys)


def name_by(keys: list[str], partition: Partition) -> str:
    return partition_name({key: partition[key] for key in keys})


def pack_partitions(sources: list[Source], keys: list[str], manifest: Manifest) -> list[Pack]:
    partitions: dict[str, list[tuple[str, Part]]] = defaultdict(list)
    for source in sources:
        for part in filled(source):
            partitions[name_by(keys, part.partition)].append((source.name, part))
    sizes = {name: sum(part.rows for _, part in parts) for name, parts in partitions.items()}
    manifest.packs = _group(sizes, manifest.packs)
    packs = []
    for names in manifest.packs:
        parts: dict[str, list[Part]] = {source.name: [] for source in sources}
        for source_name, part in (pair for name in names for pair in partitions[name]):
            parts[source_name].append(part)
        packs.append(Pack(parts))
    return packs


def _group(sizes: dict[str, int], before: list[list[str]]) -> list[list[str]]:
    unplaced = dict(sizes)
    groups = [[name for name in names if unplaced.pop(name, 0)] for names in before]
    groups = [names for names in groups if names]
    small = [names for names in groups if sum(map(sizes.__getitem__, names)) < PACK_ROWS // 4]
    if len(small) >= SMALL_PACKS:
        groups = [names for names in groups if names not in small]
        unplaced |= {name: sizes[name] for names in small for name in names}
    room = 0
    for name, rows in sorted(unplaced.items()):
        if rows > room:
            groups.append([])
            room = PACK_ROWS
        groups[-1].append(name)
        room -= rows
    return groups
