-- The few worst errors per day, topic and kind: invented with the highest score, or missed with
-- the lowest or none. Ties go by the hash of the id, as the articles' numbers do.
with worst as (
    select
        cohorts.day,
        topic,
        is_true,
        article,
        score::double as score,
        coalesce(if(is_true, score, -score), '-infinity')::double as mildness
    from errors
    inner join cohorts using (cohort)
    qualify row_number() over (partition by day, topic, is_true order by mildness, article) <= $most
)

select
    worst.day,
    $source as model,
    topics.name as topic,
    if(is_true, 'missed', 'invented') as kind,
    articles.article_id,
    score,
    mildness,
    articles.hash
from worst
inner join topics using (topic)
inner join articles using (article)
