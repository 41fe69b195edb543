-- One row: a model's lowest and highest score.
select
    min(score) as lowest,
    max(score) as highest
from state
where day is null or day between $first_day and $last_day
