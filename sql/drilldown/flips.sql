-- One row per cell that only one of two compared models has right, on the articles that both cover.
-- Both DuckDB and Polars run it.
with errors as (
    select
        model,
        article_id,
        topic
    from cells
    where is_true != is_predicted
),

own_errors as (
    select
        compared.model,
        compared.compared_to,
        errors.article_id,
        errors.topic
    from errors
    inner join compared on errors.model = compared.model
),

reference_errors as (
    select
        compared.model,
        compared.compared_to,
        errors.article_id,
        errors.topic
    from errors
    inner join compared on errors.model = compared.compared_to
),

fixed as (
    select reference_errors.* from reference_errors
    anti join errors using (model, article_id, topic)
    semi join articles using (model, article_id)
),

reference_articles as (
    select
        model as compared_to,
        article_id
    from articles
),

broken as (
    select own_errors.* from own_errors
    anti join reference_errors using (model, article_id, topic)
    semi join reference_articles using (compared_to, article_id)
)

select
    *,
    'fixed' as change
from fixed
union all
select
    *,
    'broken' as change
from broken
