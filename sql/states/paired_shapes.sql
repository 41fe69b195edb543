-- One row per segment and pair of shapes: a model's and the reference's on the same articles.
select
    segment,
    tp,
    fp,
    fn,
    reference_tp,
    reference_fp,
    reference_fn,
    count(*) as articles
from paired_outcomes
group by all
