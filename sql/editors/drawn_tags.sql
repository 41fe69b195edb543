-- One row per drawn article and topic that any model gives it.
select distinct
    article_id,
    topic
from cells
where article_id in (select drawn.article_id from drawn)
