-- Any state's rows by segment, added up under each heading that their segment belongs to.
-- $keys starts with `heading`.
select
    columns($keys),
    coalesce(sum(columns($sums)), 0)
from inner_rows
inner join headings using (segment)
group by all
order by heading
