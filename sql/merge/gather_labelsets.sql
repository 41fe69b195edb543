-- Adds one shard's labelsets, renumbered, each with its SCUMBLE. Both numberings follow the text
-- order, so the lists stay sorted. A set of equally frequent topics scores exactly 0.
insert into labelsets
with lookup as (
    select
        list(imbalance.number order by shard_topics.topic) as numbers,
        list(imbalance.irlbl order by shard_topics.topic) as irlbls
    from shard_topics
    left join imbalance on shard_topics.name = imbalance.topic
),

renumbered as (
    select
        articles,
        list_transform(topics, lambda topic: numbers[topic + 1]) as topics,
        list_transform(topics, lambda topic: irlbls[topic + 1]) as irlbls
    from state, lookup
    where source = $source and (day is null or day between $first_day and $last_day)
)

select
    topics,
    articles,
    if(
        list_min(irlbls) = list_max(irlbls),
        0,
        1 - exp(list_avg(list_transform(irlbls, lambda irlbl: ln(irlbl)))) / list_avg(irlbls)
    ) as scumble
from renumbered
