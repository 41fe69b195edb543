-- The rows of `each_table` from each name's latest date.
select * from each_table
where run_id in (
    select daily_runs.run_id from daily_runs
    where daily_runs.age = 1
)
