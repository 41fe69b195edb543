-- Any state of some settled shards, added up. Having no day puts it in the run and in no window.
-- $keys starts with `day`.
with undated as (
    select * replace (null::date as day) from all_days
)

select
    columns($keys),
    sum(columns($sums))
from undated
group by all
