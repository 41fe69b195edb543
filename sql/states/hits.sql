-- One row per day, slice, number of true topics and position: the true topics ranked just there.
with by_cohort as (
    select
        cohort,
        n_true,
        position,
        count(*) as hits,
        count_if(hit = 1) as first_hits
    from true_ranks
    where position <= $deepest
    group by all
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    n_true,
    position,
    sum(hits)::bigint as hits,
    sum(first_hits)::bigint as first_hits
from by_cohort
inner join slices using (cohort)
group by all
