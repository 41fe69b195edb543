-- One row per day, slice and pair of shapes: a model's and the reference's on the same articles.
with by_cohort as (
    select
        * exclude (article),
        count(*) as articles
    from outcomes
    group by all
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    by_cohort.* exclude (cohort, articles),
    sum(articles)::bigint as articles
from by_cohort
inner join slices using (cohort)
group by all
