-- One row per name, model, slice value and topic, from the latest date. Topics are ranked by
-- what their errors cost, not by F1, which would put the tiny ones first.
select
    run_id,
    name,
    as_of,
    model,
    slice,
    slice_value,
    topic,
    topic_name,
    row_number() over (
        partition by name, model, slice, slice_value
        order by cost desc, support desc, topic asc
    ) as cost_rank,
    cost,
    tp,
    fp,
    fn,
    support,
    topic_metrics.precision,
    recall,
    f1,
    estimated_tp,
    estimated_fp,
    estimated_fn
from topic_metrics
where run_id in (
    select daily_runs.run_id from daily_runs
    where daily_runs.age = 1
)
