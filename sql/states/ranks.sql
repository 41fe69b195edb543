-- Rows by segment and number of true topics: how high a model ranks those that it scores.
-- Decimals add up to the same sum in any order. Unscored topics enter later, when L is known.
with by_article as (
    select
        segment,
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
    segment,
    n_true,
    sum(scored_true) as scored_true,
    sum(precision_sum) as precision_sum,
    sum(misordered) as misordered,
    count_if(scored_true = n_true) as complete,
    sum(if(scored_true = n_true, depth, 0)) as complete_depth
from by_article
group by all
union all by name
-- Every article counts, even if none of its true topics is scored.
select
    segment,
    tp + fn as n_true,
    count(*) as articles
from outcomes
group by all
