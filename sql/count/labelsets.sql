-- One row per day, source and set of topics. Topics are this shard's numbers, in text order.
select
    cohorts.day,
    sources.name as source,
    sets.topics,
    sets.articles
from sets
inner join cohorts using (cohort)
inner join sources using (source)
