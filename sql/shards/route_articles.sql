-- Writes each row of `articles` to the folder of the shard with its pairs, or of shard -1.
-- The linter does not know `copy`.
-- noqa: disable=LT02
copy (
    select
        listed.* exclude (hash),
        coalesce(ids.shard, -1) as shard
    from listed
    left join (
        select distinct
            hash,
            file_index::integer as shard
        from read_parquet($files, hive_partitioning = false)
    ) as ids on listed.hash = ids.hash
) to $folder (format parquet, partition_by (shard))
