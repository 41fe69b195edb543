-- One row per segment and topic: the articles that truth gives it.
select
    segment,
    topic,
    count(*) as articles
from tags
group by all
