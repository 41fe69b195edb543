-- One row per line: its values as text, so that no id is taken for a date or a number, and its
-- topics as a list, whether they came as one topic, a list of topics or a list of objects.
-- The linter knows no `lambda`.
-- noqa: disable=LT01,LT02
with lines as (
    select
        json_extract_string(json, $pointers) as cells,
        json_extract(json, $topic) as topics,
        json_extract(json, $score) as scores
    from read_ndjson_objects($file, compression = $compression, hive_partitioning = false)
)

select
    cells,
    list_transform(
        if(json_type(topics) = 'ARRAY', topics::json [], [topics]),
        lambda item, place: {
            'topic': if(
                json_type(item) = 'OBJECT',
                coalesce(item ->> 'label', item ->> 'topic', item::varchar),
                item ->> '$'
            ),
            'score': coalesce(
                item ->> 'score',
                if(json_type(scores) = 'ARRAY', scores ->> (place - 1), scores ->> '$')
            )
        }
    ) as items
from lines
