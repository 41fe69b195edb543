-- One row per topic of the shard and node on its path to the root, the topic included.
with recursive paths as (
    select
        topic,
        name as node
    from topics
    union all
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
