-- One row per line: the values at the pointers in $texts as text, so that no id is taken for a date
-- or a number, and those at the pointers in $nested as JSON.
select
    json_extract_string(json, $texts) as texts,
    json_extract(json, $nested)::varchar[] as nested
from read_ndjson_objects($file, compression = 'none', hive_partitioning = false)
