-- One row: the articles of the run in the half that judges advised thresholds.
select coalesce(sum(held_out), 0)::bigint as held_out
from state
where day is null or day between $first_day and $last_day
