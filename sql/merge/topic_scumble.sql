-- One row per topic: the summed SCUMBLE of one source's articles that carry it.
select
    number,
    fsum(scumble) as scumble_sum
from (
    select
        unnest(topics) as number,
        scumble * articles as scumble
    from labelsets
    where scumble != 0
)
group by number
