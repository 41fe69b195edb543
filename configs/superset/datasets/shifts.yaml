table_name: tagscore_shifts
description: What broke on each date's last days, without the echoes of one cause. One on all articles shows in every slice value, and all show in a window.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model,
      case when its_slice = 'all' then 'all articles' else its_slice || ': ' || its_value end as part,
      message,
      1e6 * age + position as place
  from shifts
  inner join daily_runs using (run_id)
  inner join (
      select run_id, slice as its_slice, slice_value as its_value
      from metrics
      where metric = 'tagged_share'
      group by 1, 2, 3
  ) as parts
      on parts.run_id = shifts.run_id
      and (slice = 'all' or its_slice in ('all', 'recent') or (its_slice = slice and its_value = slice_value))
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
