-- One row per name, model, slice value and metric, from the latest date.
select
    run_id,
    name,
    as_of,
    model,
    slice,
    slice_value,
    metric,
    value,
    empty_baseline,
    higher_is_better,
    articles,
    lower,
    upper
from metrics
where run_id in (
    select daily_runs.run_id from daily_runs
    where daily_runs.age = 1
)
