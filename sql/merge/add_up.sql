-- Any state's stored rows, added up over some days, for a range of its slice values.
-- Each sum keeps its type.
select
    columns($keys),
    cast_to_type(sum(columns($sums)), first(columns($sums)))
from stored
where
    slice_number between $first_number and $last_number
    and (day is null or day between $first_day and $last_day)
group by all
order by columns($keys)
