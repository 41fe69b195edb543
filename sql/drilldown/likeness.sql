-- One row: the correlation of the influences of two articles in one cluster.
with influences as (
    select
        cluster,
        weight * (
            (hits - $f1 * tags) - $scale * (reference_hits - $reference_f1 * reference_tags)
        ) as influence
    from articles
),

clusters as (
    select
        sum(influence) ^ 2 - sum(influence ^ 2) as found,
        (count(*) - 1) * sum(influence ^ 2) as if_alike
    from influences
    group by cluster
)

select coalesce(sum(found) / nullif(sum(if_alike), 0), 0) as likeness from clusters
