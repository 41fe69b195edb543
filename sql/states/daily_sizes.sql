-- One row per segment: its articles.
select
    segment,
    count(*) as articles
from presence
group by all
