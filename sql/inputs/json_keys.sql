-- One row per key of a JSON Lines file, with the types of its values.
with layouts as (
    select distinct
        json_keys(json) as names,
        json_type(json, '$.*') as kinds
    from read_ndjson_objects($file, compression = 'none', hive_partitioning = false)
),

found as (
    select
        unnest(names) as name,
        unnest(kinds) as kind
    from layouts
)

select
    name,
    list(distinct kind) as kinds
from found
group by name
order by name
