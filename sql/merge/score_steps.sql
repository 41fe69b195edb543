-- One model's steps, by topic number. Topics without a curve of their own share number 0.
select
    coalesce(curved.number, 0)::uinteger as number,
    held_out,
    step,
    is_predicted,
    sum(positives)::bigint as positives,
    sum(negatives)::bigint as negatives
from state
left join curved using (topic)
where day is null or day between $first_day and $last_day
group by all
