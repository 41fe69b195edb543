-- One row per segment and topic: its tags on watched articles. Without truth, each counts as `fp`.
select
    segment,
    topic,
    count_if(is_true and is_predicted)::bigint as tp,
    count_if(not is_true)::bigint as fp,
    count_if(not is_predicted)::bigint as fn
from watched_cells
group by all
