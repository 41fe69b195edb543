-- One row per segment: its articles in the half that judges advised thresholds.
select
    segment,
    count_if(held_out) as held_out
from halves
group by all
