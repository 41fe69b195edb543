-- One model's commonest pairs of a missed and an invented topic.
select
    $source as model,
    missed,
    invented,
    sum(articles)::bigint as articles
from state
where day is null or day between $first_day and $last_day
group by all
order by articles desc, missed asc, invented asc
limit $most
