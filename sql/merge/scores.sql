-- One row per scored cell of a model, by falling score.
select
    numbers.number,
    score,
    is_true
from stored
inner join numbers using (topic)
order by score desc
