-- One row per cell. `step` says how many of the grid's thresholds it passes.
select
    segment,
    topic,
    held_out,
    step,
    is_predicted,
    is_true::integer as positives,
    (not is_true)::integer as negatives
from stepped_cells
