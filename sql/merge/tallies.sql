-- One row per source and status of article. Days outside the run get a status of their own.
select
    source,
    if(day is null or day between $first_day and $last_day, status, 'other_dates') as status,
    sum(all_rows) as all_rows,
    sum(repeated_rows) as repeated_rows,
    sum(unknown_rows) as unknown_rows,
    sum(articles) as articles,
    sum(labelled_articles) as labelled_articles,
    arg_min(article_id, hash) as example
from state
group by all
