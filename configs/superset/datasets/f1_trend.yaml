table_name: tagscore_f1_trend
description: Micro F1 by date. Superset fills the space between series with these __yhat suffixes.
schema: tagscore
sql: |
  select
      name, as_of, model, slice, slice_value, line.value,
      case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end as part,
      model || line.suffix as series,
      case when line.suffix = '' then 'line' else 'band' end as shape
  from metric_history
  cross join lateral (
      values ('', value), ('__yhat_lower', lower), ('__yhat_upper', upper)
  ) as line (suffix, value)
  where metric = 'micro_f1'
columns:
  - {column_name: name, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true}
  - {column_name: model, type: TEXT}
  - {column_name: slice, type: TEXT}
  - {column_name: slice_value, type: TEXT}
  - {column_name: part, type: TEXT}
  - {column_name: series, type: TEXT}
  - {column_name: shape, type: TEXT}
  - {column_name: value, type: DOUBLE PRECISION}
metrics:
  # Of the chosen slice value, or else of all articles. Blank, rather than a blend, for several names.
  - metric_name: F1
    expression: case when count(distinct name) = 1 then (array_agg(value order by slice != 'all'))[1] end
uuid: 11924505-04fb-5cd1-a398-db0c01179a42
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
