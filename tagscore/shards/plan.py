"""From the sources' files to shards that fit a worker and hold whole articles.

Files that probably hold the same articles form groups, which stay the same from night to night.
A bad guess costs time, but changes no number: homes.py reunites what it keeps apart.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

from tagscore.configs.model import ARTICLES
from tagscore.inputs.partitions import has_keys, own_keys, padded, shared_keys
from tagscore.inputs.rows import SourceFile
from tagscore.inputs.sources import Source
from tagscore.runtime.budget import Sizes
from tagscore.runtime.cache import Manifest
from tagscore.runtime.workspace import Workspace
from tagscore.shards.footprint import Footprints
from tagscore.shards.homes import send_home
from tagscore.shards.shard import Shard
from tagscore.shards.splitting import split_large

_BITS_PER_SPLIT = 24
Members = dict[str, list[tuple[str, SourceFile]]]  # by name: its files, each with its source


@dataclass(frozen=True)
class ShardPlan:
    """Shards as the files lie. An article may still have rows in several."""

    shards: list[Shard]
    to_count_ahead: list[Shard]  # those of them that are worth counting before that is known
    footprints: Footprints


def plan_shards(workspace: Workspace, sources: dict[str, Source]) -> ShardPlan:
    budget = workspace.budget
    footprints = Footprints.of(sources, workspace.cache.manifest, budget.sizes)
    groups = group_files(sources, workspace.cache.manifest, budget.sizes)
    shards = split_large(workspace, groups, footprints, first_bit=0)

    filled = [source for source in sources.values() if source.filled_files]
    are_partitioned_alike = len({tuple(own_keys(source)[:1]) for source in filled}) == 1
    to_count_ahead = [
        shard
        for shard in shards
        if are_partitioned_alike
        and len(shard.files) == len(filled)
        and footprints.count_shares(shard, budget) == 1
        # Hashing a small shard first is cheaper than counting it in vain. A lone one is whole.
        and (shard.rows >= budget.sizes.few_rows or len(shards) == 1)
    ]
    return ShardPlan(shards, to_count_ahead, footprints)


def make_whole(workspace: Workspace, plan: ShardPlan) -> list[Shard]:
    """Send every row to its article's home, and split the shards that outgrow a worker by that."""
    if not plan.shards:
        return [Shard()]  # counting nothing leads to the message that there is nothing
    shards = send_home(workspace, plan.shards)
    shards = split_large(workspace, shards, plan.footprints, first_bit=_BITS_PER_SPLIT)
    for shard in shards:
        plan.footprints.require_room(shard, workspace.budget)
    return shards


class _Kind(IntEnum):
    """In the order of the groups. A file that is rewritten every night is best no one's home."""

    PARTITION = 0
    LOOSE_PAIRS = 1
    LOOSE_ARTICLES = 2


def group_files(sources: dict[str, Source], manifest: Manifest, sizes: Sizes) -> list[Shard]:
    """Partitions, then the files outside any, each oldest first. The manifest remembers them."""
    before, manifest.groups = manifest.groups, []
    groups = []
    for kind, members in sorted(_find_members(sources).items()):
        rows = {name: sum(file.rows for _, file in files) for name, files in members.items()}
        kept = _keep_groups(before, rows, sizes)
        placed = {name for names in kept for name in names}
        new = {name: count for name, count in sorted(rows.items()) if name not in placed}
        if kind == _Kind.PARTITION:
            kept += _pack(new, sizes.group_rows)
        elif new:  # nothing says which loose files belong together, but that they came together
            kept.append(list(new))
        manifest.groups += kept
        groups += [_as_shard(names, members) for names in kept]
    return groups


def _find_members(sources: dict[str, Source]) -> dict[_Kind, Members]:
    """Partitions go by their values, so that date=2026-03-01 meets scored=2026-03-01."""
    shared = shared_keys(sources.values())
    has_one_file_each = all(len(source.files) == 1 for source in sources.values())
    members: dict[_Kind, Members] = defaultdict(lambda: defaultdict(list))
    for source in sources.values():
        keys = shared if shared and has_keys(source, shared) else own_keys(source)
        for file in source.filled_files:
            if keys:
                values = "/".join(str(file.partition[key]) for key in keys)
                kind, name = _Kind.PARTITION, padded(values)
            elif source.name == ARTICLES and not has_one_file_each:
                kind, name = _Kind.LOOSE_ARTICLES, f"{ARTICLES} in {file.path}"
            else:
                kind, name = _Kind.LOOSE_PAIRS, file.path
            members[kind][name].append((source.name, file))
    return members


def _keep_groups(before: list[list[str]], rows: dict[str, int], sizes: Sizes) -> list[list[str]]:
    """What is left of the groups from before. Each night adds a small one, until they are many."""
    groups = [[name for name in names if name in rows] for names in before]
    groups = [names for names in groups if names]
    large = [names for names in groups if sum(rows[name] for name in names) >= sizes.few_rows]
    return groups if len(groups) - len(large) < sizes.small_groups else large


def _pack(rows: dict[str, int], most_rows: int) -> list[list[str]]:
    groups: list[list[str]] = []
    room = 0
    for name, count in rows.items():
        if count > room:
            groups.append([])
            room = most_rows
        groups[-1].append(name)
        room -= count
    return groups


def _as_shard(names: list[str], members: Members) -> Shard:
    shard = Shard()
    for name in names:
        for source, file in members[name]:
            shard.add(source, file)
    return shard
