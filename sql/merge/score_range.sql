-- One row: a model's lowest and highest score.
select
    min(score) as lowest,
    max(score) as highest
from stored
