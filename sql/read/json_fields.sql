-- One row per key of the objects under $topic, judged by the first on each line.
select distinct unnest(json_keys(json, $topic) || json_keys(json, $topic || '/0')) as name
from read_ndjson_objects($file, compression = $compression, hive_partitioning = false)
order by name
