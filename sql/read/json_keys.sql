-- One row per key of a JSON Lines file, and whether it ever holds a fraction.
with found as (
    select
        unnest(json_keys(json)) as name,
        unnest(json_type(json, '$.*')) as kind
    from read_ndjson_objects($file, compression = $compression, hive_partitioning = false)
)

select
    name,
    bool_or(kind = 'DOUBLE') as has_fractions
from found
group by name
order by name
