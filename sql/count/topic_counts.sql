-- One row per day, slice and topic: how its cells came out.
-- A topic that is only ever scored below the threshold has a row of zeros, which counts it in L.
with by_cohort as (
    select
        cohort,
        topic,
        count_if(is_true and is_predicted) as tp,
        count_if(not is_true and is_predicted) as fp,
        count_if(is_true and not is_predicted) as fn
    from cells
    group by all
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    topics.name as topic,
    sum(tp)::bigint as tp,
    sum(fp)::bigint as fp,
    sum(fn)::bigint as fn
from by_cohort
inner join slices using (cohort)
inner join topics using (topic)
group by all
