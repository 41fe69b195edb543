-- One row per id hash that occurs in several shards. Old shards are already known to be disjoint,
-- so only the hashes of fresh shards are suspects.
select
    hash,
    min(shard) as one_shard,
    max(shard) as other_shard
from (
    select
        hash,
        file_index::integer as shard
    from read_parquet($files, hive_partitioning = false)
    where hash % $passes = $this_pass
)
where $all_fresh or hash in (select hash from fresh_ids where hash % $passes = $this_pass)
group by hash
having min(shard) != max(shard)
order by hash
limit $most
