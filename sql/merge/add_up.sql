-- Any state without slices, added up over its shards and days. $keys starts with `source`.
with labelled as (
    select
        $source as source,
        *
    from stored
)

select
    columns($keys),
    sum(columns($sums))
from labelled
group by all
