-- One row: how varied the given labelsets are.
with distinct_sets as (
    select sum(articles)::bigint as articles
    from labelsets
    group by topics
)

select
    count(*) as labelsets,
    count(*) filter (articles = 1) as single_labelsets,
    coalesce(max(articles), 0) as max_labelset_frequency
from distinct_sets
