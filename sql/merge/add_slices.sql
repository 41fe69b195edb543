-- Any sliced state, added up over its shards and days. The last days form the slice `recent` too.
with in_run as not materialized (
    select * from state
    where day is null or day between $first_day and $last_day
),

sliced as (
    select * from in_run
    union all
    select in_run.* replace ('recent' as slice, windows.name as slice_value)
    from in_run
    inner join windows on in_run.day >= windows.first_day
    where in_run.slice = 'all'
)

select
    slice,
    slice_value,
    columns($keys),
    sum(columns($sums))
from sliced
group by all
