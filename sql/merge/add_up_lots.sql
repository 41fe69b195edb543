-- Any state that metrics read: its slice `all`, added up lot by lot. $keys starts with `lot`.
select
    $source as source,
    columns($keys),
    sum(columns($sums))
from stored
where slice = 'all'
group by all
