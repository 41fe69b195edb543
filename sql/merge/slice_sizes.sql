-- One row per slice value, in order: how many rows a sliced state has stored for it.
select
    slice,
    slice_value,
    count(*) as stored_rows
from all_days
group by all
order by all
