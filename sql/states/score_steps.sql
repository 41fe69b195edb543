-- One row per segment and kind of cell. `step` says how many of the grid's thresholds it passes.
select
    segment,
    topic,
    held_out,
    step,
    is_predicted,
    count_if(is_true)::bigint as positives,
    count(*) - positives as negatives
from stepped_cells
group by all
