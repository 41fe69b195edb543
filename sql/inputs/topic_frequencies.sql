-- One row per topic with its articles, and one that `is_whole`, with all articles.
select
    topic,
    count(distinct article_id) as articles,
    grouping(topic) = 1 as is_whole
from pairs
group by rollup(topic)
