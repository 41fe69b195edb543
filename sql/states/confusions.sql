-- One row per day and pair of topics: the articles that miss the one and invent the other.
with by_day as (
    select
        cohorts.day,
        missed.topic as missed,
        invented.topic as invented,
        count(*) as articles
    from missed
    inner join invented using (cohort, article)
    inner join cohorts using (cohort)
    group by all
)

select by_day.* replace (missed_topics.name as missed, invented_topics.name as invented)
from by_day
inner join topics as missed_topics on by_day.missed = missed_topics.topic
inner join topics as invented_topics on by_day.invented = invented_topics.topic
