-- One row per day, source and status of article: what became of the source's rows.
with by_cohort as (
    select
        source,
        cohort,
        sum(all_rows) as all_rows,
        sum(repeated_rows) as repeated_rows,
        sum(unknown_rows) as unknown_rows,
        count(*) as articles,
        count_if(in_truth) as labelled_articles,
        min(article) as example
    from presence
    group by all
)

select
    cohorts.day,
    sources.name as source,
    cohorts.status,
    all_rows::bigint as all_rows,
    repeated_rows::bigint as repeated_rows,
    unknown_rows::bigint as unknown_rows,
    by_cohort.articles,
    labelled_articles::bigint as labelled_articles,
    articles.article_id as example
from by_cohort
inner join cohorts using (cohort)
inner join sources using (source)
inner join articles on by_cohort.example = articles.article
