-- One row per segment: hits and errors after adding every ancestor to both sides.
with widened as (
    select
        segment,
        article,
        node,
        bool_or(is_true) as is_true,
        bool_or(is_predicted) as is_predicted
    from cells
    inner join ancestors using (topic)
    where cells.is_true or cells.is_predicted
    group by segment, article, node
)

select
    segment,
    count_if(is_true and is_predicted) as tp,
    count_if(not is_true) as fp,
    count_if(not is_predicted) as fn
from widened
group by all
