-- One row per article, in order: whether it is in the half that judges advised thresholds.
select md5_number_lower(article_id) % 2 = 1 as held_out
from articles
order by article
