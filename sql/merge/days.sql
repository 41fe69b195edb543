-- The view `stored`, which the other queries here read: a state's rows for the days of the run.
set variable first_day = $first_day;
set variable last_day = $last_day;

create or replace temporary view stored as
select * from all_days
where day is null or day between getvariable('first_day') and getvariable('last_day')
