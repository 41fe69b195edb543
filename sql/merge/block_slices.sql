-- Like block.sql, for a range of a sliced state's values.
with folded as (
    select * replace ($day as day) from all_days
    where
        slice between $first_slice and $last_slice
        and slice_value between $first_value and $last_value
)

select
    columns($keys),
    sum(columns($sums))
from folded
group by all
