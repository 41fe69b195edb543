-- One row per cell. `step` says how many of the grid's thresholds it passes.
select
    segment,
    topic,
    held_out,
    coalesce(step, 0) as step,
    is_predicted,
    is_true::integer as positives,
    (not is_true)::integer as negatives
from cells
