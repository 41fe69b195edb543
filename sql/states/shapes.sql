-- One row per segment and shape: the articles with that many hits and errors.
select
    segment,
    tp,
    fp,
    fn,
    count(*) as articles
from outcomes
group by all
