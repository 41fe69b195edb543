-- Rows by segment, number of true topics and position: what the true topics there are worth.
select
    segment,
    n_true,
    position,
    sum(gain) as gain
from true_gains
where position <= $deepest
group by all

union all by name

-- What they would be worth, if each article had its rarest true topics first.
select
    segment,
    n_true,
    best_position as position,
    sum(gain) as best_gain
from true_gains
where best_position <= $deepest
group by all
