-- Any state, added up over its shards and over the days of the run.
select
    columns($keys),
    sum(columns($sums))
from state
where day is null or day between $first_day and $last_day
group by all
