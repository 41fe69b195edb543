-- The articles with the highest priority, in that order, and how many there are to draw from.
-- An article's priority is its size, over a number from 0 to 1 that its id and the seed decide.
with totals as (
    select
        count(*) as population,
        round(avg(sqrt(differing)), 9) as mean_difference
    from differences
)

select
    article_id,
    models,
    differing,
    tags,
    population,
    $floor + (1 - $floor) * coalesce(sqrt(differing) / nullif(mean_difference, 0), 1) as size,
    size / ((md5_number_lower($seed || ' ' || article_id) + 0.5) / 2 ** 64) as priority,
    md5_number_upper($seed || ' ' || article_id) as place
from differences cross join totals
order by priority desc, article_id asc
limit $most
