-- One row per segment: what became of a source's rows.
select
    segment,
    sum(all_rows) as all_rows,
    sum(repeated_rows) as repeated_rows,
    sum(unknown_rows) as unknown_rows,
    count(*) as articles,
    count_if(in_truth) as labelled_articles
from presence
where all_rows > 0
group by all
