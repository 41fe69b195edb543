table_name: tagscore_slices
description: Micro F1 on the latest date, in the 10 slice values where some model does worst.
schema: tagscore
sql: |
  with parts as (
      select *, min(value) over (partition by name, slice, slice_value) as worst
      from latest_metrics
      where metric = 'micro_f1' and slice != 'all'
  ),

  ranked as (
      select *, dense_rank() over (partition by name order by worst, slice, slice_value) as place
      from parts
  )

  select name, model, slice || ': ' || slice_value as part, value
  from ranked
  where place <= 10
columns:
  - {column_name: name, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: part, type: TEXT}
  - {column_name: value, type: DOUBLE PRECISION}
metrics:
  # Blank, rather than a blend, wherever a point would cover several names or models.
  - {metric_name: score, expression: case when count(*) = 1 then max(value) end}
uuid: db7b9504-cb46-5490-b1ff-1dae98993087
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
