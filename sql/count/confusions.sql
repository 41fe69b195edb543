-- One row per day and pair of topics: the articles that miss the one and invent the other.
-- Of an article's missed topics, and of its invented ones, the first few in text order count.
with errors as (
    select
        cohort,
        article,
        min(topic, $most) filter (is_true) as missed,
        min(topic, $most) filter (is_predicted) as invented
    from cells
    where
        is_true != is_predicted and article in (
            select article from outcomes
            where fp > 0 and fn > 0
        )
    group by cohort, article
),

pairs as (
    select
        day,
        missed,
        unnest(invented) as invented
    from (
        select
            cohorts.day,
            unnest(missed) as missed,
            invented
        from errors
        inner join cohorts using (cohort)
    )
),

by_day as (
    select
        *,
        count(*) as articles
    from pairs
    group by all
)

select by_day.* replace (missed_topics.name as missed, invented_topics.name as invented)
from by_day
inner join topics as missed_topics on by_day.missed = missed_topics.topic
inner join topics as invented_topics on by_day.invented = invented_topics.topic
