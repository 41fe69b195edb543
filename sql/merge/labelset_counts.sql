-- One row: how varied one source's non-empty labelsets are, and the moments of their SCUMBLE.
with distinct_sets as (
    select sum(articles)::bigint as articles
    from labelsets
    group by topics
),

mean as (
    select coalesce(fsum(scumble * articles), 0) / $population as scumble
    from labelsets
)

select
    count(*) as labelsets,
    count(*) filter (articles = 1) as single_labelsets,
    coalesce(max(articles), 0) as max_labelset_frequency,
    coalesce(sum(articles), 0)::bigint as tagged_articles,
    (select scumble from mean) as scumble,
    (
        select coalesce(fsum(articles * (labelsets.scumble - mean.scumble) ** 2), 0)
        from labelsets, mean
    ) as scumble_squares
from distinct_sets
