"""From the sources' files to shards that fit a worker and hold whole articles."""

from dataclasses import dataclass

from tagscore.inputs.partitions import own_keys
from tagscore.inputs.sources import Source
from tagscore.runtime.workspace import Workspace
from tagscore.shards.costs import RowCosts
from tagscore.shards.file_groups import group_files
from tagscore.shards.homes import send_home
from tagscore.shards.shard import Shard
from tagscore.shards.splitting import split_large

_BITS_PER_SPLIT = 24


@dataclass(frozen=True)
class ShardPlan:
    """Shards as the files lie. An article may still have rows in several."""

    shards: list[Shard]
    to_count_ahead: list[Shard]  # those of them that are worth counting before that is known
    costs: RowCosts


def plan_shards(workspace: Workspace, sources: dict[str, Source]) -> ShardPlan:
    budget = workspace.budget
    costs = RowCosts.of(sources, workspace.cache.manifest, budget.sizes)
    groups = group_files(sources, workspace.cache.manifest, budget.sizes)
    shards = split_large(workspace, groups, costs, first_bit=0)

    filled = [source for source in sources.values() if source.filled_files]
    are_partitioned_alike = len({tuple(own_keys(source)[:1]) for source in filled}) == 1
    to_count_ahead = [
        shard
        for shard in shards
        if are_partitioned_alike
        and len(shard.files) == len(filled)
        and costs.count_shares(shard, budget) == 1
        # Hashing a small shard first is cheaper than counting it in vain. A lone one is whole.
        and (shard.rows >= budget.sizes.few_rows or len(shards) == 1)
    ]
    return ShardPlan(shards, to_count_ahead, costs)


def make_whole(workspace: Workspace, plan: ShardPlan) -> list[Shard]:
    """Send every row to its article's home, and split the shards that outgrow a worker by that."""
    if not plan.shards:
        return [Shard()]  # counting nothing leads to the message that there is nothing
    shards = send_home(workspace, plan.shards)
    shards = split_large(workspace, shards, plan.costs, first_bit=_BITS_PER_SPLIT)
    for shard in shards:
        plan.costs.require_room(shard, workspace.budget)
    return shards
