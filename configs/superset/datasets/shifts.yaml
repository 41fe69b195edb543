table_name: tagscore_shifts
description: What broke on each date's last days, without the echoes of one cause.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model,
      part,
      message,
      1e6 * age + position as place
  from shifts
  inner join daily_runs using (run_id)
  cross join lateral (values ('all articles'), (case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end)) as parts (part)
  where not is_echo
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT, verbose_name: Model}
  - {column_name: part, type: TEXT}
  - {column_name: message, type: TEXT, verbose_name: Change}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: 5ff9e507-6002-5699-9fdf-5789c6912474
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
