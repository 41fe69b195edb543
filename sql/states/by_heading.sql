-- Any state's rows, if its query was given the numbers of headings in place of segments.
-- $keys starts with `heading`.
with renamed as (
    select * rename (segment as heading) from inner_rows
)

select
    columns($keys),
    coalesce(columns($sums), 0)
from renamed
order by heading
