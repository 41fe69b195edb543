-- One row per topic of this shard: the key to the numbers in its labelsets.
select
    topic,
    name
from topics
