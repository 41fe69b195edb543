-- One row per segment and topic: how its cells came out.
-- A topic that is only ever scored below the threshold has a row of zeros, which counts it in L.
select
    segment,
    topic,
    count_if(is_true and is_predicted)::bigint as tp,
    count_if(not is_true and is_predicted)::bigint as fp,
    count_if(is_true and not is_predicted)::bigint as fn
from cells
group by all
