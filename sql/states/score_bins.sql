-- One row per segment and bin: its cells, and how far their scores lie from what is true.
select
    segment,
    bin,
    count(*) as tags,
    count_if(is_true)::bigint as true_tags,
    sum(score) as scores,
    sum((score - is_true::integer) * (score - is_true::integer)) as squared_errors
from binned_cells
group by all
