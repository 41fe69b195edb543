-- The few worst errors per day, topic and kind: invented with the highest score, or missed with
-- the lowest or none. Articles are numbered in the order of their ids, which breaks ties.
with errors as (
    select
        cohorts.day,
        topic,
        is_true,
        article,
        score::double as score,
        coalesce(if(is_true, score, -score), '-infinity')::double as mildness
    from cells
    inner join cohorts using (cohort)
    where is_true != is_predicted
    qualify row_number() over (partition by day, topic, is_true order by mildness, article) <= $most
)

select
    errors.day,
    $source as model,
    topics.name as topic,
    if(is_true, 'missed', 'invented') as kind,
    articles.article_id,
    score,
    mildness
from errors
inner join topics using (topic)
inner join articles using (article)
