-- Any state's rows, if its query was given the numbers of headings in place of segments.
-- $keys starts with `heading`, which is null for the articles that are under none.
with renamed as (
    select * rename (segment as heading) from inner_rows
)

select
    columns($keys),
    coalesce(columns($sums), 0)
from renamed
where heading is not null
order by heading
