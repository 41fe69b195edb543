table_name: tagscore_names
description: What the filters offer. Each column filters the datasets that have one of its name.
schema: tagscore
sql: |
  select
      daily_runs.name,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night
  from daily_runs
columns:
  - {column_name: name, type: TEXT}
  - {column_name: night, type: TEXT}
uuid: ba590ebf-cbd8-5e57-a045-5c44f4206e2f
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
