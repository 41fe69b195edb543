-- One row per day and slice: hits and errors after adding every ancestor to both sides.
with widened as (
    select
        cohort,
        article,
        node,
        bool_or(is_true) as is_true,
        bool_or(is_predicted) as is_predicted
    from cells
    inner join ancestors using (topic)
    where cells.is_true or cells.is_predicted
    group by cohort, article, node
)

select
    slices.day,
    $source as model,
    slices.slice,
    slices.slice_value,
    count_if(is_true and is_predicted)::bigint as tp,
    count_if(not is_true)::bigint as fp,
    count_if(not is_predicted)::bigint as fn
from widened
inner join slices using (cohort)
group by all
