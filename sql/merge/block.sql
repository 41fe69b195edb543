-- Any state of some settled shards, added up. One $day stands for all of theirs.
-- $keys starts with `day`.
with folded as (
    select * replace ($day as day) from all_days
)

select
    columns($keys),
    sum(columns($sums))
from folded
group by all
