-- One row per day, model, slice and shape: the articles with that many hits and errors.
with by_cohort as (
    select
        model,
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
    models.name as model,
    slices.slice,
    slices.slice_value,
    tp,
    fp,
    fn,
    sum(articles)::bigint as articles
from by_cohort
inner join slices using (cohort)
inner join models using (model)
group by all
