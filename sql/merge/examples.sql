-- The few worst errors per model, topic and kind: the worst of every shard's and day's worst.
select
    model,
    topic,
    kind,
    row_number() over (
        partition by model, topic, kind order by mildness, hash, article_id
    ) as position,
    article_id,
    score
from state
where day is null or day between $first_day and $last_day
qualify position <= $most
order by model, topic, kind, position
