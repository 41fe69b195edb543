-- The articles, each with the number of those in its cluster.
select
    *,
    count(*) over (partition by cluster) as copies
from articles
