-- One row per segment and topic: how its cells came out.
-- A topic that is only ever scored below the threshold has a row of zeros, which counts it in L.
select
    segment,
    topic,
    count_if(is_true and is_predicted)::bigint as tp,
    count_if(is_predicted)::bigint - tp as fp,
    count_if(is_true)::bigint - tp as fn
from cells
group by all
