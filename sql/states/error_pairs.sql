-- One row per segment and pair of topics: the articles that miss the one and invent the other.
select
    segment,
    missed.topic as missed,
    invented.topic as invented,
    count(*) as articles
from missed
inner join invented using (segment, article)
group by all
