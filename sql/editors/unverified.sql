-- The first pairs that some model gives and truth does not list, with articles in a random order.
select distinct
    article_id,
    topic,
    md5_number_lower($seed || ' ' || article_id) as place
from cells
order by place, article_id, topic
limit $most
