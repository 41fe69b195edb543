-- One row per name, model, slice value and topic of the latest date or the one before it.
-- A side on which the topic has no row is null. A name with only one date has no rows.
with two_dates as (
    select
        *,
        max(as_of) over (partition by name) as latest_as_of,
        min(as_of) over (partition by name) as previous_as_of
    from daily_runs
    where age <= 2
),

sides as (
    select
        two_dates.name,
        latest_as_of as as_of,
        previous_as_of,
        model,
        slice,
        slice_value,
        topic,
        max(topic_name) as topic_name,
        max(support) filter (where age = 1) as support,
        max(support) filter (where age = 2) as previous_support,
        max(f1) filter (where age = 1) as f1,
        max(f1) filter (where age = 2) as previous_f1,
        max(cost) filter (where age = 1) as cost,
        max(cost) filter (where age = 2) as previous_cost
    from topic_metrics
    inner join two_dates using (run_id)
    where latest_as_of != previous_as_of
    group by two_dates.name, latest_as_of, previous_as_of, model, slice, slice_value, topic
)

select
    *,
    f1 - previous_f1 as f1_change,
    coalesce(cost, 0) - coalesce(previous_cost, 0) as cost_change
from sides
