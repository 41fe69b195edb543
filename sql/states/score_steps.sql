-- One row per day, topic, half of the articles and step: the cells that pass just that many
-- of the grid's thresholds, apart by whether they are predicted now.
with by_day as (
    select
        cohorts.day,
        topic,
        held_out,
        coalesce(step, 0) as step,
        is_predicted,
        count_if(is_true)::bigint as positives,
        count_if(not is_true)::bigint as negatives
    from cells
    inner join cohorts using (cohort)
    group by all
)

select by_day.* replace (topics.name as topic)
from by_day
inner join topics using (topic)
