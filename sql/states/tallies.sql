-- One row per cohort: what became of a source's rows.
with by_cohort as (
    select
        cohort,
        sum(all_rows)::bigint as all_rows,
        sum(repeated_rows)::bigint as repeated_rows,
        sum(unknown_rows)::bigint as unknown_rows,
        count(*) as articles,
        count_if(in_truth)::bigint as labelled_articles,
        min(article) as example
    from presence
    where all_rows > 0
    group by all
)

select
    cohorts.day,
    $source as source,
    cohorts.status,
    by_cohort.* exclude (cohort)
from by_cohort
inner join cohorts using (cohort)
