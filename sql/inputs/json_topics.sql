-- One row per structure of the topics under $topic, whether a line has one or a list of them.
with layouts as (
    select distinct json_structure(json_extract(json, $topic)) as layout
    from read_ndjson_objects($file, compression = $compression, hive_partitioning = false)
)

select
    json_keys(coalesce(json_extract(layout, '/0'), layout)) as fields,
    layout in ('"DOUBLE"', '["DOUBLE"]') as is_float
from layouts
