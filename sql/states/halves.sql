-- One row per day: the counted articles in the half that judges advised thresholds.
select
    cohorts.day,
    count_if(held_out)::bigint as held_out
from halves
inner join cohorts using (cohort)
where cohorts.status = 'counted'
group by all
