table_name: tagscore_parts
description: The models and slice values of each date, for the filters.
schema: tagscore
sql: |
  select
      daily_runs.name,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model,
      case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end as part
  from metrics
  inner join daily_runs using (run_id)
  where metric in ('micro_f1', 'tagged_share')
columns:
  - {column_name: name, type: TEXT}
  - {column_name: night, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: part, type: TEXT}
uuid: 8997d40f-ca37-585a-b3e0-e00898b02888
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
