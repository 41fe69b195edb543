-- One row per segment, number of true topics and position: the true topics ranked just there.
select
    segment,
    n_true,
    position,
    count(*) as hits,
    count_if(hit = 1) as first_hits
from true_ranks
where position <= $deepest
group by all
