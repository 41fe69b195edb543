-- One row per day, slice and topic: how its cells came out.
-- A topic that is only ever scored below the threshold has a row of zeros, which counts it in L.
with by_cohort as (
    select
        cohort,
        topic,
        count_if(is_true and is_predicted)::bigint as tp,
        count_if(not is_true and is_predicted)::bigint as fp,
        count_if(is_true and not is_predicted)::bigint as fn
    from cells
    group by all
),

-- A part is one slice value on one day. Its number groups faster than its names.
by_part as (
    select
        slices.part,
        topic,
        sum(tp)::bigint as tp,
        sum(fp)::bigint as fp,
        sum(fn)::bigint as fn
    from by_cohort
    inner join slices using (cohort)
    group by all
),

parts as (
    select distinct * exclude (cohort) from slices
)

select
    parts.day,
    $source as model,
    parts.slice,
    parts.slice_value,
    topics.name as topic,
    tp,
    fp,
    fn
from by_part
inner join parts using (part)
inner join topics using (topic)
