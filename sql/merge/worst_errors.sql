-- A model's few worst errors per topic and kind: the worst of every shard's and day's worst.
select
    *,
    row_number() over (partition by topic, kind order by mildness, hash, article_id) as position
from stored
where day is null or day between $first_day and $last_day
qualify position <= $most
order by topic, kind, position
