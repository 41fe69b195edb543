-- One row per day, slice and number of true topics: how high a model ranks those that it scores.
-- Decimals add up to the same sum in any order. Unscored topics enter later, when L is known.
with by_article as (
    select
        cohort,
        article,
        n_true,
        count(*) as scored_true,
        sum((true_above / depth)::decimal(18, 16)) as precision_sum,
        sum(depth - true_above) as misordered,
        max(depth) as depth
    from true_ranks
    group by all
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    n_true,
    sum(scored_true)::bigint as scored_true,
    sum(precision_sum) as precision_sum,
    sum(misordered)::bigint as misordered,
    count_if(scored_true = n_true)::bigint as complete,
    sum(if(scored_true = n_true, depth, 0))::bigint as complete_depth
from by_article
inner join slices using (cohort)
group by all
