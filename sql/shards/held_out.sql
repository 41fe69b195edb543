-- One row per article, in order: whether it is in the half that judges advised thresholds.
-- An article without a cluster has its id in that column.
select md5_number_lower(cluster) % 2 = 1 as held_out
from articles
order by article
