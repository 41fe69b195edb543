-- One row per segment and topic: the articles with at most $most true topics that have it.
select
    segment,
    topic,
    count(*) as articles,
    count_if(is_predicted) as found
from cells
inner join outcomes using (segment, article)
where is_true and tp + fn <= $most
group by all
