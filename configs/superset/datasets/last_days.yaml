table_name: tagscore_last_days
description: Each run's micro F1 on its last day. A day without articles keeps its row.
schema: tagscore
sql: |
  select
      name,
      as_of,
      model,
      max(value) filter (where slice_value = 'last_1d') as value,
      coalesce(max(articles) filter (where slice_value = 'last_1d'), 0) as articles
  from metric_history
  where metric = 'micro_f1' and slice in ('all', 'recent')
  group by name, as_of, model
columns:
  - {column_name: name, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true}
  - {column_name: model, type: TEXT}
  - {column_name: value, type: DOUBLE PRECISION}
  - {column_name: articles, type: BIGINT}
metrics:
  # Blank, rather than a blend, wherever a point would cover several names, slices or models.
  - {metric_name: F1, expression: case when count(*) = 1 then max(value) end}
  - {metric_name: articles judged, expression: max(articles)}
uuid: bd97e651-89ea-5e60-b4b8-176b9a2db7a8
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
