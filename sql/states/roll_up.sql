-- Any state's rows by segment, added up under the headings that are stored: a day, and perhaps a
-- slice value. $keys starts with `heading`, whose number groups faster than its names would.
select
    columns($keys),
    coalesce(sum(columns($sums)), 0)
from inner_rows
inner join headings using (segment)
group by all
