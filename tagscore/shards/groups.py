"""Partitions, gathered in groups of a good size that stay the same from night to night."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tagscore.inputs.partitions import name_by
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source
from tagscore.runtime.cache import Manifest, digest

SMALL_GROUPS = 32  # each new night starts a group; this many small ones are grouped anew


@dataclass(frozen=True)
class FileGroup:
    """Files that are counted together: as one shard, or dealt out to several if too large."""

    files: dict[str, list[SourceFile]]  # by source
    runs: int | None = None  # stretches of rows with one id, if they were counted

    def __iter__(self) -> Iterator[SourceFile]:
        return (file for files in self.files.values() for file in files)

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self)

    @cached_property
    def identity(self) -> str:
        """Changes whenever its rows may have."""
        return digest(
            {
                source: sorted({digest(file.identity()) for file in files})
                for source, files in self.files.items()
                if files
            }
        )


def group_partitions(
    sources: list[Source], keys: list[str], manifest: Manifest, most_rows: int
) -> list[FileGroup]:
    """The sources' files, grouped by their values of `keys`. The manifest remembers the groups."""
    partitions: dict[str, list[tuple[str, SourceFile]]] = defaultdict(list)
    for source in sources:
        for file in source.filled_files:
            partitions[name_by(keys, file.partition)].append((source.name, file))
    sizes = {name: sum(file.rows for _, file in files) for name, files in partitions.items()}
    manifest.groups = _group(sizes, manifest.groups, most_rows)
    groups = []
    for names in manifest.groups:
        files: dict[str, list[SourceFile]] = {source.name: [] for source in sources}
        for source_name, file in (pair for name in names for pair in partitions[name]):
            files[source_name].append(file)
        groups.append(FileGroup(files))
    return groups


def _group(sizes: dict[str, int], before: list[list[str]], most_rows: int) -> list[list[str]]:
    unplaced = dict(sizes)
    groups = [[name for name in names if unplaced.pop(name, 0)] for names in before]
    groups = [names for names in groups if names]
    small = [names for names in groups if sum(sizes[name] for name in names) < most_rows // 4]
    if len(small) >= SMALL_GROUPS:
        groups = [names for names in groups if names not in small]
        unplaced |= {name: sizes[name] for names in small for name in names}
    room = 0
    for name, rows in sorted(unplaced.items()):
        if rows > room:
            groups.append([])
            room = most_rows
        groups[-1].append(name)
        room -= rows
    return groups
