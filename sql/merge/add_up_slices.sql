-- Any sliced state, added up over its shards and days. The last days form the slice `recent` too.
with sliced as (
    select * from stored
    union all
    select stored.* replace ('recent' as slice, windows.name as slice_value)
    from stored
    inner join windows on stored.day >= windows.first_day
    where stored.slice = 'all'
)

select
    $source as source,
    columns($keys),
    sum(columns($sums))
from sliced
group by all
order by all
