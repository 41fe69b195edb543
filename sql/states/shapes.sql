-- One row per day, slice and shape: the articles with that many hits and errors.
with by_cohort as (
    select
        cohort,
        tp,
        fp,
        fn,
        count(*) as articles
    from outcomes
    group by all
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    tp,
    fp,
    fn,
    sum(articles)::bigint as articles
from by_cohort
inner join slices using (cohort)
group by all
