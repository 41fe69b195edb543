-- One row per name and date: its newest run. `age` is 1 for the latest date, 2 for the one before.
-- Like every view, this is SQL that both DuckDB and PostgreSQL understand.
select
    max(run_id) as run_id,
    name,
    as_of,
    row_number() over (partition by name order by as_of desc) as age
from runs
group by name, as_of
