table_name: tagscore_hamming_trend
description: Hamming loss by date, of each model and of predicting nothing.
schema: tagscore
sql: |
  select
      name, as_of, model, articles, line.series, line.value,
      case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end as part
  from metric_history
  cross join lateral (
      values (model, value), ('predicting nothing', empty_baseline)
  ) as line (series, value)
  where metric = 'hamming_loss'
columns:
  - {column_name: name, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true}
  - {column_name: model, type: TEXT}
  - {column_name: articles, type: BIGINT}
  - {column_name: part, type: TEXT}
  - {column_name: series, type: TEXT}
  - {column_name: value, type: DOUBLE PRECISION}
metrics:
  # Of the chosen slice value, or else of all articles; for predicting nothing, on the most articles.
  # Blank, rather than a blend, for several names.
  - metric_name: score
    expression: case when count(distinct name) = 1 then (array_agg(value order by part != 'all articles', articles desc))[1] end
uuid: 8a003f4b-dd9c-52af-94b8-5b00686d7d6f
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
