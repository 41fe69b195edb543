-- One row per scored cell of a model, by falling score.
select
    numbers.number,
    score,
    is_true
from state
inner join numbers using (topic)
where day is null or day between $first_day and $last_day
order by score desc
