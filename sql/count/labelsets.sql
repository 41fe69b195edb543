-- One row per day and non-empty set of topics: the articles that a source gives just that set.
select
    cohorts.day,
    sets.topics,
    count(*) as articles
from sets
inner join cohorts using (cohort)
group by all
