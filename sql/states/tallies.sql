-- One row per segment: what became of a source's rows. `articles` are those that it has a row for.
select
    segment,
    sum(all_rows) as all_rows,
    sum(repeated_rows) as repeated_rows,
    sum(unknown_rows) as unknown_rows,
    sum(untimely_rows) as untimely_rows,
    count_if(all_rows > 0) as articles,
    count_if(all_rows > 0 and in_truth) as labelled_articles,
    count(*) as known_articles
from presence
group by all
