-- One row per line: its values as text, so that no id is taken for a date or a number, and its
-- topics and scores as lists, whether there is one or several. $items is the type of the topics.
with lines as (
    select
        json_extract_string(json, $pointers) as cells,
        nullif(json_extract(json, $topic), 'null') as topics,
        nullif(json_extract(json, $score), 'null') as scores
    from read_ndjson_objects($file, compression = $compression, hive_partitioning = false)
)

select
    cells,
    from_json(if(starts_with(topics, '['), topics, '[' || topics || ']'), $items) as topics,
    from_json(if(starts_with(scores, '['), scores, '[' || scores || ']'), '["VARCHAR"]') as scores
from lines
