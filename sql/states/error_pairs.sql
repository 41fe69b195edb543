-- One row per article and pair of a topic that it misses and one that it invents.
select
    segment,
    missed.topic as missed,
    invented.topic as invented,
    1 as articles
from missed
inner join invented using (segment, article)
