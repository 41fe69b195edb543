-- Any sliced state, added up over its shards and days, for a range of its slice values.
-- The last days form the slice `recent` too, which follows `all` however the ranges fall.
-- A slice that is crossed with `recent` has only those days, and its values name their window.
with in_range as not materialized (
    select * from stored
    where
        slice between $first_slice and $last_slice
        and slice_value between $first_value and $last_value
),

sliced as (
    select * from in_range
    where slice = 'all' or slice not in (select windows.slice from windows)
    union all
    select
        in_range.* replace (
            windows.windowed as slice,
            printf(if(in_range.slice = 'all', '%s', in_range.slice_value), windows.name)
                as slice_value
        )
    from in_range
    inner join windows on in_range.slice = windows.slice and in_range.day >= windows.first_day
),

summed as (
    select
        $source as source,
        columns($keys),
        sum(columns($sums))
    from sliced
    group by all
)

select * from summed
order by if(slice = 'recent', 'all', slice), columns($keys)
