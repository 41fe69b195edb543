-- One row per model, slice and topic: all L topics for the whole population, else the seen ones.
with whole as (
    select * from added
    where slice = 'all'
)

select
    models.name as model,
    'all' as slice,
    'all' as slice_value,
    vocabulary.topic,
    coalesce(whole.tp, 0)::bigint as tp,
    coalesce(whole.fp, 0)::bigint as fp,
    coalesce(whole.fn, 0)::bigint as fn
from vocabulary
cross join models
left join whole on models.name = whole.model and vocabulary.topic = whole.topic
union all
select
    model,
    slice,
    slice_value,
    topic,
    tp::bigint as tp,
    fp::bigint as fp,
    fn::bigint as fn
from added
where slice != 'all' and tp + fp + fn > 0
order by all
