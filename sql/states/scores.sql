-- One row per scored cell, without its article. Areas come from these, not from bins, which
-- lose the order of scores that crowd together, as those of a saturated sigmoid do.
select
    segments.day,
    topics.name as topic,
    score,
    is_true
from cells
inner join segments using (segment)
inner join topics using (topic)
where score is not null
