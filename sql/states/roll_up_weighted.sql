-- Like roll_up.sql, and each sum again with its articles' weights, their squares and fourth powers.
-- A segment's articles share one weight, so no state's own query has to know of it.
with summed as (
    select
        columns($keys),
        coalesce(sum(columns($sums)), 0),
        coalesce(sum(columns($sums) * weight), 0) as "estimated_\0",
        coalesce(sum(columns($sums) * weight * weight), 0) as "squared_\0",
        coalesce(sum(columns($sums) * pow(weight, 4)), 0) as "fourth_\0"
    from inner_rows
    inner join headings using (segment)
    group by all
)

select
    columns($keys),
    columns($stored_sums)
from summed
order by heading
