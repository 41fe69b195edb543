-- One row per article of one shard: the tags that only some of its models give, and how many tags
-- a model gives it. `articles` has a row for each model that covers it, and `cells` their tags.
with covered as (
    select
        article_id,
        count(*) as models
    from articles
    group by all
),

given as (
    select
        article_id,
        topic,
        count(*) as givers
    from cells
    group by all
)

select
    article_id,
    models,
    count(*) filter (givers < models) as differing,
    coalesce(sum(givers), 0) / models as tags
from covered
left join given using (article_id)
group by article_id, models
