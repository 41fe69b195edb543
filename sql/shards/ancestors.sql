-- One row per topic of the shard and node above it, or itself.
-- `union` keeps an ancestor once, however many ways lead to it.
with recursive paths as (
    select
        topic,
        name as node
    from topics
    union
    select
        paths.topic,
        parents.parent as node
    from paths
    inner join parents on paths.node = parents.topic
)

select
    topic,
    (dense_rank() over (order by node))::integer as node
from paths
